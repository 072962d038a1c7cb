import { useMutation } from '@tanstack/react-query'
import { useEffect, useRef, useState } from 'react'
import { useMe, useServerInfo } from '@/api/queries'
import { randomId } from '@/lib/randomId'
import { tabStorage } from '@/lib/storage'
import { admitFiles, type Refusal } from './limits'
import type { Outgoing } from './send'

/** The message being written. Nothing leaves it until the server has accepted it. */
export function useMessageDraft(draftKey: string, onSend: (outgoing: Outgoing) => Promise<void>, onSent?: () => void) {
  const limits = useServerInfo()
  const storageKey = `draft.${useMe().person_id}.${draftKey}`
  const [text, setText] = useState(() => tabStorage.get(storageKey) ?? '')
  const [files, setFiles] = useState<File[]>([])
  const [refused, setRefused] = useState<Refusal[]>([])
  const [uploading, setUploading] = useState<File>()
  const lastTry = useRef<{ text: string; files: File[]; id: string }>(undefined)

  useEffect(() => tabStorage.set(storageKey, text), [storageKey, text])

  const sending = useMutation({
    async mutationFn() {
      const repeated = lastTry.current?.text === text && lastTry.current.files === files ? lastTry.current : undefined
      const id = repeated?.id ?? randomId()
      lastTry.current = { text, files, id }
      setRefused([])
      await onSend({ text: text.trim(), files, clientMessageId: id, onUploading: setUploading })
      lastTry.current = undefined
      // Here too, since the composer may be gone before it renders again.
      tabStorage.set(storageKey, '')
      // What was typed or attached meanwhile stays for the next message.
      setText((current) => (current.startsWith(text) ? current.slice(text.length) : current))
      setFiles((current) => current.filter((file) => !files.includes(file)))
    },
    onSettled: () => setUploading(undefined),
  })

  const blank = !text.trim() && files.length === 0
  return {
    text,
    setText,
    files,
    refused,
    uploading,
    blank,
    sending: sending.isPending,
    error: sending.error,
    send() {
      // Given here, `onSent` isn't called once the person has gone to another page.
      if (!blank && !sending.isPending) sending.mutate(undefined, { onSuccess: onSent })
    },
    attach(offered: File[], folderNames: string[] = []) {
      const admitted = admitFiles(files, offered, limits)
      setFiles(admitted.files)
      setRefused([...admitted.refused, ...folderNames.map((name) => ({ name, reason: 'folder' as const }))])
    },
    detach(file: File) {
      setFiles(files.filter((other) => other !== file))
      setRefused([])
    },
  }
}
