import { createCssVariablesTheme, createHighlighterCoreSync, type GrammarState, type ThemedToken } from 'shiki/core'
import { createJavaScriptRegexEngine } from 'shiki/engine/javascript'
import { GRAMMARS, type Grammar } from './grammars'

const highlighter = createHighlighterCoreSync({
  // The page's security policy rules out the default engine, which is WebAssembly.
  engine: createJavaScriptRegexEngine({ forgiving: true }),
  themes: [createCssVariablesTheme({ name: 'tokens' })],
  langs: [],
})

const LINES_AT_ONCE = 50

/** Gives each line's tokens, a few lines at a time so that the page stays responsive. */
export async function highlight(code: string, grammar: Grammar, signal: AbortSignal): Promise<ThemedToken[][]> {
  if (!highlighter.getLoadedLanguages().includes(grammar)) await highlighter.loadLanguage(GRAMMARS[grammar]())
  // A grammar's first line includes compiling it, which on a slow device outlasts the default time limit.
  const options = { lang: grammar, theme: 'tokens', tokenizeMaxLineLength: 2000, tokenizeTimeLimit: 5000 }
  const lines = code.split(/\r?\n/)
  const coloured: ThemedToken[][] = []
  let grammarState: GrammarState | undefined
  for (let start = 0; start < lines.length; start += LINES_AT_ONCE) {
    if (start > 0) await new Promise((resolve) => setTimeout(resolve))
    signal.throwIfAborted()
    const part = lines.slice(start, start + LINES_AT_ONCE).join('\n')
    const tokens = highlighter.codeToTokensBase(part, { ...options, grammarState })
    grammarState = highlighter.getLastGrammarState(tokens)
    coloured.push(...tokens)
  }
  return coloured
}
