export const GRAMMARS = {
  shellscript: () => import('shiki/langs/shellscript.mjs'),
  json: () => import('shiki/langs/json.mjs'),
  yaml: () => import('shiki/langs/yaml.mjs'),
  python: () => import('shiki/langs/python.mjs'),
  sql: () => import('shiki/langs/sql.mjs'),
  diff: () => import('shiki/langs/diff.mjs'),
}

export type Grammar = keyof typeof GRAMMARS

const ALIASES = new Map([
  ['bash', 'shellscript'],
  ['sh', 'shellscript'],
  ['shell', 'shellscript'],
  ['zsh', 'shellscript'],
  ['jsonl', 'json'],
  ['yml', 'yaml'],
  ['py', 'python'],
  ['patch', 'diff'],
])

export function grammarFor(language: string): Grammar | undefined {
  const name = ALIASES.get(language.toLowerCase()) ?? language.toLowerCase()
  return Object.hasOwn(GRAMMARS, name) ? (name as Grammar) : undefined
}
