export interface DiffLine {
  kind: 'added' | 'removed' | 'kept' | 'note'
  text: string
}

const KINDS: Record<string, DiffLine['kind']> = { '+': 'added', '-': 'removed', ' ': 'kept' }

/** Without the file's header. After it, `--- x` is a removed line that began with two dashes. */
export function diffLines(diff: string): DiffLine[] {
  const lines = diff ? diff.replace(/\r?\n$/, '').split(/\r?\n/) : []
  const firstHunk = lines.findIndex((line) => line.startsWith('@@'))
  return lines.slice(Math.max(0, firstHunk)).map((line) => {
    const kind = KINDS[line.charAt(0) || ' ']
    return kind ? { kind, text: line.slice(1) } : { kind: 'note', text: line }
  })
}
