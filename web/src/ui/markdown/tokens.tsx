import { useEffect, useState } from 'react'
import type { ThemedToken } from 'shiki/core'
import { grammarFor } from './grammars'

/** Each line's coloured parts, once they are ready. Longer code stays plain: that many elements would slow the page. */
export function useTokens(code: string, language: string, maxCharacters: number): ThemedToken[][] | undefined {
  const [result, setResult] = useState<{ code: string; lines: ThemedToken[][] }>()
  useEffect(() => {
    const grammar = grammarFor(language)
    if (!grammar || code.length > maxCharacters) return
    const control = new AbortController()
    import('./highlight')
      .then(({ highlight }) => highlight(code, grammar, control.signal))
      .then((lines) => setResult({ code, lines }))
      .catch(() => control.signal.aborted || setResult(undefined))
    return () => control.abort()
  }, [code, language, maxCharacters])
  return result?.code === code ? result.lines : undefined
}

export function Tokens({ tokens }: { tokens: ThemedToken[] }) {
  return tokens.map((token) => (
    <span key={token.offset} style={{ color: token.color }}>
      {token.content}
    </span>
  ))
}
