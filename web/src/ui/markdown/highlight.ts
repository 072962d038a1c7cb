import { createCssVariablesTheme, createHighlighterCoreSync, type ThemedToken } from 'shiki/core'
import { createJavaScriptRegexEngine } from 'shiki/engine/javascript'
import { GRAMMARS, type Grammar } from './grammars'

const highlighter = createHighlighterCoreSync({
  // The page's security policy rules out the default engine, which is WebAssembly.
  engine: createJavaScriptRegexEngine({ forgiving: true }),
  themes: [createCssVariablesTheme({ name: 'tokens' })],
  langs: [],
})

export async function highlight(code: string, grammar: Grammar): Promise<ThemedToken[][]> {
  if (!highlighter.getLoadedLanguages().includes(grammar)) await highlighter.loadLanguage(GRAMMARS[grammar]())
  // A grammar's first line includes compiling it, which on a slow device outlasts the default time limit.
  const limits = { tokenizeMaxLineLength: 2000, tokenizeTimeLimit: 5000 }
  return highlighter.codeToTokensBase(code, { lang: grammar, theme: 'tokens', ...limits })
}
