/** It ends before the punctuation of the sentence around it, in either language. */
const LINK = /(https?:\/\/[^\s<>"`\u3000-\u303f\uff00-\uffef]*[^\s<>"`\u3000-\u303f\uff00-\uffef.,;:!?')\]])/i

/** With a user name, an address can pass for another host's. */
function safeUrl(text: string): URL | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined
  return url?.username || url?.password ? undefined : url
}

export function splitAtLinks(text: string): (string | URL)[] {
  return text.split(LINK).map((piece, index) => (index % 2 ? (safeUrl(piece) ?? piece) : piece))
}
