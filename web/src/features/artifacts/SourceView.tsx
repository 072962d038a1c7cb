import { useMemo } from 'react'
import { Tokens, useTokens } from '@/ui/markdown/tokens'

const MAX_HIGHLIGHTED_CHARACTERS = 100_000

/** The numbers are drawn by the style sheet, so that a selection leaves them out. */
const LINE =
  'relative block min-h-5 pl-(--gutter) before:absolute before:left-0 before:w-(--gutter) before:pr-4 ' +
  'before:text-right before:text-muted before:content-[attr(data-line)]'

export function SourceView({ text, language }: { text: string; language: string }) {
  const lines = useMemo(() => text.replace(/\r?\n$/, '').split(/\r?\n/), [text])
  const coloured = useTokens(text, language, MAX_HIGHLIGHTED_CHARACTERS)
  const style = { '--gutter': `calc(${String(lines.length).length}ch + 2rem)` } as React.CSSProperties
  return (
    <pre className="py-3 pr-4 text-xs leading-5 whitespace-pre-wrap wrap-anywhere" style={style}>
      <code>
        {lines.map((line, index) => (
          <span key={index} data-line={index + 1} className={LINE}>
            {coloured?.[index] ? <Tokens tokens={coloured[index]} /> : line}
          </span>
        ))}
      </code>
    </pre>
  )
}
