export const GRAMMARS = {
  shellscript: () => import('shiki/langs/shellscript.mjs'),
  json: () => import('shiki/langs/json.mjs'),
  yaml: () => import('shiki/langs/yaml.mjs'),
  python: () => import('shiki/langs/python.mjs'),
  sql: () => import('shiki/langs/sql.mjs'),
  diff: () => import('shiki/langs/diff.mjs'),
  css: () => import('shiki/langs/css.mjs'),
  docker: () => import('shiki/langs/docker.mjs'),
  go: () => import('shiki/langs/go.mjs'),
  hcl: () => import('shiki/langs/hcl.mjs'),
  html: () => import('shiki/langs/html.mjs'),
  ini: () => import('shiki/langs/ini.mjs'),
  java: () => import('shiki/langs/java.mjs'),
  javascript: () => import('shiki/langs/javascript.mjs'),
  markdown: () => import('shiki/langs/markdown.mjs'),
  rust: () => import('shiki/langs/rust.mjs'),
  toml: () => import('shiki/langs/toml.mjs'),
  typescript: () => import('shiki/langs/typescript.mjs'),
  xml: () => import('shiki/langs/xml.mjs'),
}

export type Grammar = keyof typeof GRAMMARS

/** Other names in fences, and the endings of files. */
const ALIASES: Partial<Record<Grammar, string[]>> = {
  shellscript: ['bash', 'sh', 'shell', 'zsh'],
  json: ['jsonl', 'ndjson', 'echarts'],
  yaml: ['yml'],
  python: ['py'],
  diff: ['patch'],
  docker: ['dockerfile'],
  hcl: ['tf', 'tfvars', 'terraform'],
  html: ['htm'],
  ini: ['cfg', 'properties', 'service'],
  javascript: ['js', 'mjs', 'cjs', 'jsx'],
  markdown: ['md'],
  rust: ['rs'],
  typescript: ['ts', 'tsx'],
  xml: ['svg'],
}

export function grammarFor(language: string): Grammar | undefined {
  const name = language.toLowerCase()
  return (Object.keys(GRAMMARS) as Grammar[]).find((grammar) => grammar === name || ALIASES[grammar]?.includes(name))
}
