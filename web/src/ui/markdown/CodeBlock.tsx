import { Fragment } from 'react'
import { Diagram } from '../chart/Diagram'
import { CopyButton } from '../CopyButton'
import { Tokens, useTokens } from './tokens'

const MAX_HIGHLIGHTED_CHARACTERS = 20_000

function Code({ code, language }: { code: string; language: string }) {
  const lines = useTokens(code, language, MAX_HIGHLIGHTED_CHARACTERS)
  return (
    <pre
      // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the keyboard must be able to scroll it
      tabIndex={0}
      className="max-h-96 overflow-auto px-3 pb-2.5 text-xs leading-5 whitespace-pre-wrap text-ink wrap-anywhere"
    >
      <code>
        {lines?.map((tokens, line) => (
          <Fragment key={line}>
            {line > 0 && '\n'}
            <Tokens tokens={tokens} />
          </Fragment>
        )) ?? code}
      </code>
    </pre>
  )
}

export function CodeBlock({ code, language = '', label }: { code: string; language?: string; label: string }) {
  const name = language.toLowerCase()
  const source = <Code code={code} language={name} />
  if (name === 'mermaid' || name === 'echarts') {
    return (
      <Diagram notation={name} source={code}>
        {source}
      </Diagram>
    )
  }
  return (
    <figure aria-label={label} className="rounded-lg border bg-sunken">
      <figcaption className="flex items-center justify-between pl-3 text-xs text-muted">
        {label}
        <CopyButton text={code} />
      </figcaption>
      {source}
    </figure>
  )
}
