import { useMutation } from '@tanstack/react-query'
import { useEffect, useRef, useState } from 'react'
import { useMe } from '@/api/queries'
import { useDraftCapsules, type Capsule } from '@/features/references/capsules'
import { randomId } from '@/lib/randomId'
import { tabStorage } from '@/lib/storage'
import type { Staged } from './limits'
import type { Outgoing } from './send'
import { useStagedFiles } from './useStagedFiles'

export type MessageDraft = ReturnType<typeof useMessageDraft>

/** The message being written. Nothing leaves it until the server has accepted it. */
export function useMessageDraft(
  draftKey: string,
  blocked: boolean,
  onSend: (outgoing: Outgoing) => Promise<void>,
  onSent?: () => void,
) {
  const storageKey = `draft.${useMe().person_id}.${draftKey}`
  const [text, setText] = useState(() => tabStorage.get(storageKey) ?? '')
  const staged = useStagedFiles(storageKey)
  const { capsules, setCapsules, dropCapsules } = useDraftCapsules(draftKey)
  const [uploading, setUploading] = useState<Staged>()
  const lastTry = useRef<{ text: string; files: Staged[]; capsules: Capsule[]; id: string }>(undefined)

  useEffect(() => tabStorage.set(storageKey, text), [storageKey, text])

  function onRefused(file: Staged, serverSaid: string) {
    staged.detach([file])
    staged.setRefused((earlier) => [...earlier, { name: file.filename, serverSaid }])
  }

  const sending = useMutation({
    async mutationFn() {
      const files = await staged.checked()
      const last = lastTry.current
      const id = last?.text === text && last.files === files && last.capsules === capsules ? last.id : randomId()
      lastTry.current = { text, files, capsules, id }
      // A refusal that came only now hasn't been seen yet.
      staged.setRefused((current) => (current === staged.refused ? [] : current))
      await onSend({ text: text.trim(), files, capsules, clientMessageId: id, onUploading: setUploading, onRefused })
      lastTry.current = undefined
      // Here too, since the composer may be gone before it renders again.
      tabStorage.set(storageKey, '')
      // What was typed or attached meanwhile stays for the next message.
      setText((current) => (current.startsWith(text) ? current.slice(text.length) : current))
      staged.detach(files)
      dropCapsules(capsules)
    },
    onSettled: () => setUploading(undefined),
  })

  // The block's own notice takes over from a refusal, which would be out of date once the block lifts.
  const { isError, reset } = sending
  useEffect(() => {
    if (blocked && isError) reset()
  }, [blocked, isError, reset])

  const blank = !text.trim() && staged.files.length + capsules.length === 0
  return {
    text,
    setText,
    capsules,
    setCapsules,
    staged,
    uploading,
    blank,
    sending: sending.isPending,
    error: sending.error,
    send() {
      // Given here, `onSent` isn't called once the person has gone to another page.
      if (!blank && !blocked && !sending.isPending) sending.mutate(undefined, { onSuccess: onSent })
    },
  }
}
