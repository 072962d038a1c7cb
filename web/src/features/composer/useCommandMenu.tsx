import { useEffect, useId, useState, type KeyboardEvent } from 'react'
import { useTranslation } from 'react-i18next'
import { classes } from '@/lib/classes'
import { isComposing, isSubmitKey } from '@/lib/keys'
import { POPUP } from './frame'

export interface Command {
  /** With its slash. */
  name: string
  description: string
}

/** The name that is typed in full, then those that start so, then those with a later word that does. */
function matching(commands: Command[], text: string): Command[] {
  if (!text.startsWith('/')) return []
  const typed = text.toLowerCase()
  const rank = ({ name }: Command) => {
    const lower = name.toLowerCase()
    return [lower === typed, lower.startsWith(typed), lower.includes(`-${typed.slice(1)}`)].indexOf(true)
  }
  return commands.filter((command) => rank(command) >= 0).toSorted((a, b) => rank(a) - rank(b))
}

/** Open while the text could become a command's name, so a path such as /var/log is just text. */
export function useCommandMenu(commands: Command[], text: string, setText: (text: string) => void) {
  const { t } = useTranslation()
  const id = useId()
  const [seen, setSeen] = useState({ text, position: 0, dismissed: false })
  if (seen.text !== text) setSeen({ text, position: 0, dismissed: false })
  const offered = seen.dismissed ? [] : matching(commands, text)
  const active = offered[seen.position]
  const choose = ({ name }: Command) => setText(`${name} `)
  const activeId = active && `${id}-${seen.position}`
  useEffect(() => {
    if (activeId) document.getElementById(activeId)?.scrollIntoView({ block: 'nearest' })
  }, [activeId])

  function onKeyDown(event: KeyboardEvent) {
    if (!active || isComposing(event.nativeEvent)) return
    const step = { ArrowDown: 1, ArrowUp: offered.length - 1 }[event.key]
    // Enter sends a command that is typed in full.
    const completes = isSubmitKey(event.nativeEvent) ? active.name !== text : event.key === 'Tab' && !event.shiftKey
    if (step !== undefined) setSeen({ ...seen, position: (seen.position + step) % offered.length })
    else if (event.key === 'Escape') setSeen({ ...seen, dismissed: true })
    else if (completes) choose(active)
    else return
    event.preventDefault()
    event.stopPropagation()
  }

  const list = active && (
    <div id={id} role="listbox" aria-label={t('composer.commands')} className={POPUP}>
      {offered.map((command, index) => (
        <button
          key={command.name}
          id={`${id}-${index}`}
          type="button"
          role="option"
          tabIndex={-1}
          aria-selected={command === active}
          // The focus stays in the text.
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => choose(command)}
          className={classes(
            'flex w-full gap-x-3 rounded-lg px-3 py-2 text-left text-sm hover:bg-hover max-sm:flex-col sm:items-baseline',
            command === active && 'bg-hover',
          )}
        >
          <span className="max-w-full shrink-0 truncate font-mono font-medium sm:min-w-46">{command.name}</span>
          <span title={command.description} className="max-w-full truncate text-muted">
            {command.description}
          </span>
        </button>
      ))}
    </div>
  )
  const aria = active && { 'aria-controls': id, 'aria-activedescendant': activeId }
  return { list, inputProps: { onKeyDownCapture: onKeyDown, ...aria } }
}
