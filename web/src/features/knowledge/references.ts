/** Finds `@dir/file.md` in unsaved text, as the server's references.py does. Both are held to one table of cases. */

export interface Reference {
  path: string
  start: number
  end: number
}

const BARE_FILE = /^(md|markdown|mdx|txt|rst|adoc|ya?ml|json|toml|ini|conf|cfg|csv|tsv|sql|sh|py|xml|html|log)$/i
const FENCE = /^[ \t>]*(`{3,}|~{3,})/
const CANDIDATE =
  /`(?<code>[^`]*)`|(?<!(?![\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af])[\p{L}\p{N}/\\@])@(?:"(?<quoted>[^"@]{1,512})"|(?<run>[\p{L}\p{N}_./+-]{1,512}))/gu
const EXTENSION = /(?<=[^./])\.([A-Za-z][A-Za-z0-9]{0,9})(?![A-Za-z0-9/]|[._-][A-Za-z0-9])/

export function referencedPaths(text: string): string[] {
  return [...new Set(referencesIn(text.normalize()).map(({ path }) => path))]
}

export function referencesIn(text: string): Reference[] {
  const found: Reference[] = []
  let opening = ''
  for (const { 0: line, index } of text.matchAll(/[^\r\n]+/g)) {
    const [start = '', marks = ''] = FENCE.exec(line) ?? []
    const rest = line.slice(start.length)
    if (!opening && marks && !rest.includes('`')) opening = marks
    else if (opening && marks.startsWith(opening) && !rest.trim()) opening = ''
    else if (!opening && line.includes('@')) {
      for (const match of line.matchAll(CANDIDATE)) {
        const { path, length } = read(match)
        if (isPath(path)) found.push({ path, start: index + match.index, end: index + match.index + length })
      }
    }
  }
  return found
}

function read({ 0: whole, groups = {} }: RegExpExecArray): { path: string; length: number } {
  const { code, quoted, run = '' } = groups
  if (code) {
    const [inner] = code.matchAll(CANDIDATE)
    return { path: inner?.[0] === code ? read(inner).path : '', length: whole.length }
  }
  const written = quoted ?? upToExtension(run)
  return { path: written.replace(/^\.\//, ''), length: quoted ? whole.length : written.length + 1 }
}

function upToExtension(run: string): string {
  const extension = EXTENSION.exec(run)
  if (!extension) return ''
  const path = run.slice(0, extension.index + extension[0].length)
  return path.includes('/') || BARE_FILE.test(extension[1] ?? '') ? path : ''
}

function isPath(path: string): boolean {
  return !/(?! )[\p{C}\p{Z}]/u.test(path) && path.split('/').every((name) => name && !name.startsWith('.'))
}
