import { useMutation } from '@tanstack/react-query'
import { useRef, useState } from 'react'
import { flushSync } from 'react-dom'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { refresh } from '@/api/queries'
import type { SessionInfo } from '@/api/types'
import { isComposing } from '@/lib/keys'
import { toastError } from '@/ui/Toasts'

const MAX_NAME_CHARACTERS = 60

function selectAll(input: HTMLInputElement | null): void {
  input?.focus()
  input?.select()
}

/** The session's name, which those who manage it rename in place. */
export function Title({ info, title }: { info: SessionInfo; title: string }) {
  const { t } = useTranslation()
  const button = useRef<HTMLButtonElement>(null)
  // The name as editing began, so that leaving it untouched doesn't undo a title that has arrived since.
  const [draft, setDraft] = useState<{ from: string; name: string }>()

  const rename = useMutation({
    async mutationFn(session_name: string) {
      await call('session/rename', { session_id: info.session_id, session_name })
      await refresh('session/get', 'session/list')
    },
    onError(error, name) {
      toastError(error)
      setDraft({ from: info.session_name, name })
    },
  })

  function begin() {
    rename.reset()
    setDraft({ from: info.session_name, name: info.session_name })
  }

  function finish(save: boolean) {
    const name = draft?.name.trim()
    if (save && name && name !== draft?.from) rename.mutate(name)
    setDraft(undefined)
  }

  const shown = rename.isPending ? rename.variables : title
  return (
    <h1 className="flex min-w-0 font-medium @3xl:flex-1">
      {!info.can_manage ? (
        <span className="truncate" title={title}>
          {title}
        </span>
      ) : draft ? (
        <input
          // After a failure it comes back with the text, but leaves the focus where the reader has put it.
          ref={rename.isError ? undefined : selectAll}
          aria-label={t('session.name')}
          maxLength={MAX_NAME_CHARACTERS}
          enterKeyHint="done"
          className="-ml-1.5 w-full max-w-xl rounded-md bg-raised px-1.5 -outline-offset-1 @3xl:py-1"
          value={draft.name}
          onChange={({ target }) => setDraft({ ...draft, name: target.value })}
          onBlur={() => finish(true)}
          onKeyDown={(event) => {
            if (isComposing(event.nativeEvent) || (event.key !== 'Enter' && event.key !== 'Escape')) return
            event.preventDefault()
            flushSync(() => finish(event.key === 'Enter'))
            button.current?.focus()
          }}
        />
      ) : (
        <button
          ref={button}
          type="button"
          title={t('session.rename', { name: shown })}
          className="-ml-1.5 truncate rounded-md px-1.5 hover:bg-hover @3xl:py-1"
          onClick={begin}
        >
          {shown}
        </button>
      )}
    </h1>
  )
}
