/** Finds the citations in a reply, which a model writes as [[3: a short quote]]. */
import type { Citation } from '@/api/types'

/** A citation that the server has not checked is null. */
export type Piece = string | Citation | null

/** As the server reads them, code is skipped. The last form is one that the text's end has cut short. */
const CITATION_OR_CODE = new RegExp(
  [
    /^[ \t]{0,12}(?<fence>`{3,}|~{3,})[^`\n]*$[^]*?(?:^[ \t]{0,12}\k<fence>|(?![^]))/,
    /(?<!`)(?<ticks>`{1,3})(?!`)[^\n]{1,2000}?(?<!`)\k<ticks>(?!`)/,
    /(?<whole>\[\[\s?\d{1,6}\s?[:：](?:(?!\[\[\d+[:：]|\n\n)[^]){1,4000}?\]*\]\])/,
    /(?<begun>\[(?:\[\s?(?:\d{1,6}\s?(?:[:：](?:(?!\n\n)[^]){0,4001})?)?)?(?![^]))/,
  ]
    .map((form) => form.source)
    .join('|'),
  'gm',
)

/** Give no `citations` for a text that the server has not checked. */
export function splitAtCitations(text: string, citations: Citation[] | undefined): Piece[] {
  return citations ? checkedPieces(text, citations) : uncheckedPieces(text)
}

function checkedPieces(text: string, citations: Citation[]): Piece[] {
  if (citations.length === 0) return [text]
  const characters = Array.from(text)
  const pieces: Piece[] = []
  let from = 0
  for (const citation of citations) {
    pieces.push(characters.slice(from, citation.text_start).join(''), citation)
    from = citation.text_end
  }
  return [...pieces, characters.slice(from).join('')]
}

function uncheckedPieces(text: string): Piece[] {
  const pieces: Piece[] = []
  let from = 0
  for (const match of text.matchAll(CITATION_OR_CODE)) {
    if (!match.groups?.whole && !match.groups?.begun) continue
    pieces.push(text.slice(from, match.index))
    if (match.groups.whole) pieces.push(null)
    from = match.index + match[0].length
  }
  return [...pieces, text.slice(from)]
}

/** For a reply that Stop or the model's output limit ended in the middle of one. */
export function withoutBegunCitation(text: string): string {
  return text.slice(0, [...text.matchAll(CITATION_OR_CODE)].find((match) => match.groups?.begun)?.index)
}

function isSame(one: Citation, other: Citation): boolean {
  return (['source', 'task_id', 'call_id', 'quote', 'verified'] as const).every((key) => one[key] === other[key])
}

/** A quote that is cited twice is one piece of evidence, with one number. */
export function distinctCitations(citations: Citation[] = []): Citation[] {
  return citations.filter((citation, index) => placeAmong(citations, citation) === index)
}

export function placeAmong(citations: Citation[], citation: Citation): number {
  return citations.findIndex((other) => isSame(other, citation))
}

/** For the clipboard: each citation as a number, and the quotes at the end. */
export function withFootnotes(pieces: Piece[], evidence: Citation[], unverified: string): string {
  function mark(citation: Citation): string {
    const number = placeAmong(evidence, citation) + 1
    return citation.verified ? `[${number}]` : `[${number}, ${unverified}]`
  }
  const text = pieces.map((piece, index) => {
    if (typeof piece !== 'string') return piece ? mark(piece) : ''
    return pieces[index + 1] === null ? piece.replace(/ $/, '') : piece
  })
  const notes = evidence.map((citation) => `${mark(citation)} ${citation.quote}`)
  return [text.join('').trimEnd(), notes.join('\n')].filter(Boolean).join('\n\n')
}

/** The output before the quote, the quote, and the rest. */
export function splitAtQuote(output: string, { output_start, output_end }: Citation): [string, string, string] {
  const characters = Array.from(output)
  const between = (start: number, end?: number) => characters.slice(start, end).join('')
  return [between(0, output_start), between(output_start, output_end), between(output_end)]
}
