import { Fragment, useEffect, useState } from 'react'
import type { ThemedToken } from 'shiki/core'
import { CopyButton } from '../CopyButton'
import { grammarFor } from './grammars'

/** Longer code stays plain: colouring it would hold up the page. */
const MAX_HIGHLIGHTED_CHARACTERS = 20_000

function useTokens(code: string, language: string): ThemedToken[][] | undefined {
  const [result, setResult] = useState<{ code: string; lines: ThemedToken[][] }>()
  useEffect(() => {
    const grammar = grammarFor(language)
    if (!grammar || code.length > MAX_HIGHLIGHTED_CHARACTERS) return
    let current = true
    import('./highlight')
      .then(({ highlight }) => highlight(code, grammar))
      .then((lines) => current && setResult({ code, lines }))
      .catch(() => setResult(undefined))
    return () => {
      current = false
    }
  }, [code, language])
  return result?.code === code ? result.lines : undefined
}

export function CodeBlock({ code, language = '', label }: { code: string; language?: string; label: string }) {
  const lines = useTokens(code, language)
  return (
    <figure aria-label={label} className="rounded-lg border bg-sunken">
      <figcaption className="flex items-center justify-between pl-3 text-xs text-muted">
        {label}
        <CopyButton text={code} />
      </figcaption>
      <pre className="max-h-96 overflow-auto px-3 pb-2.5 text-xs leading-5 whitespace-pre-wrap text-ink wrap-anywhere">
        <code>
          {lines?.map((tokens, line) => (
            <Fragment key={line}>
              {line > 0 && '\n'}
              {tokens.map((token) => (
                <span key={token.offset} style={{ color: token.color }}>
                  {token.content}
                </span>
              ))}
            </Fragment>
          )) ?? code}
        </code>
      </pre>
    </figure>
  )
}
