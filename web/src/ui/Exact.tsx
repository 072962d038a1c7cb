import { Fragment } from 'react'
import { classes } from '@/lib/classes'
import { splitAtUnseen } from '@/lib/unseen'

/** Shell text as the shell reads it: left to right, whatever its script, with nothing hidden. */
export function Exact({ text, className }: { text: string; className?: string }) {
  return (
    <code
      dir="ltr"
      translate="no"
      className={classes(
        'min-w-0 text-xs leading-5 whitespace-break-spaces text-ink wrap-anywhere [font-variant-ligatures:none] [unicode-bidi:isolate-override]',
        className,
      )}
    >
      <Revealed text={text} />
    </code>
  )
}

/** Text with each character that a reader would miss spelled out. */
export function Revealed({ text }: { text: string }) {
  return splitAtUnseen(text).map((piece, index) =>
    index % 2 ? (
      <mark key={index} className="mx-px rounded-sm bg-destructive px-0.5 whitespace-nowrap text-on-action">
        {piece}
      </mark>
    ) : (
      <Lines key={index} text={piece} />
    ),
  )
}

/** A line break starts another command, and must not pass for wrapping. */
function Lines({ text }: { text: string }) {
  return text.split('\n').map((line, index) => (
    <Fragment key={index}>
      {index > 0 && <span className="text-muted before:content-['↵']">{'\n'}</span>}
      {line}
    </Fragment>
  ))
}
