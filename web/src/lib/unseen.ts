/** Control and format characters, blanks that pass for a space, and whatever else a font may draw as nothing. */
const UNSEEN = /((?![ \t\n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\ufffc])/u

/** The even pieces are the text as it is. Each odd one names a character that a reader would miss. */
export function splitAtUnseen(text: string): string[] {
  return text.split(UNSEEN).map((piece, index) => (index % 2 ? nameOf(piece) : piece))
}

export function hasUnseen(text: string): boolean {
  return UNSEEN.test(text)
}

function nameOf(character: string): string {
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`
}
