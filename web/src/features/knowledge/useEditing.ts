import { useMutation } from '@tanstack/react-query'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { queryClient } from '@/api/queries'
import { toastError, toastWithAction } from '@/ui/Toasts'
import { NO_FILE, useDrafts, type Base, type Draft } from './drafts'
import { merge } from './merge'
import { contentQuery, ensurePack, putFile, refreshPacks, type Pack, type PackFile, type Stored } from './packs'

export interface Conflict {
  theirs: Base
  /** Null if they deleted it. */
  file: PackFile | null
}

/** A text box has only line feeds. */
function baseOf(packId: string, file: PackFile | null | undefined, content = ''): Base {
  return file ? { packId, version: file.version, text: content.replace(/\r\n?/g, '\n') } : NO_FILE
}

export function useEditing(pack: Pack, path: string, stored: Stored | undefined) {
  const { t } = useTranslation()
  const drafts = useDrafts(pack.team_id)
  const [conflict, setConflict] = useState<Conflict>()
  const draft = drafts.all.get(path)
  const base = draft?.base ?? baseOf(pack.id, stored?.file, stored?.content)
  const text = draft?.text ?? base.text
  const asSaved = (typed: string) => (stored?.content.includes('\r\n') ? typed.replaceAll('\n', '\r\n') : typed)

  const saving = useMutation({
    async mutationFn(sent: Draft) {
      const packId = await ensurePack(pack)
      const content = asSaved(sent.text)
      // Another pack's versions mean nothing in this one.
      const reply = await putFile(
        packId,
        path,
        new Blob([content]),
        sent.base.packId === packId ? sent.base.version : 0,
      )
      const now = { file: reply.file, content: reply.status === 'ok' ? content : reply.content }
      if (now.file) queryClient.setQueryData(contentQuery(packId, now.file).queryKey, { ...now, file: now.file })
      await refreshPacks()
      const theirs = baseOf(packId, now.file, now.content)
      const isSaved = now.file && theirs.text === sent.text
      if (isSaved) drafts.set(path, { base: theirs, text: drafts.latest(path)?.text ?? sent.text })
      setConflict(isSaved ? undefined : { theirs, file: now.file })
      return isSaved ? theirs : undefined
    },
    onError: toastError,
  })

  function discard() {
    drafts.set(path, undefined)
    setConflict(undefined)
    toastWithAction(t('knowledge.discarded'), t('common.undo'), () => drafts.set(path, draft))
  }

  return {
    base,
    text,
    bytes: draft ? new Blob([asSaved(text)]).size : (stored?.file.size_bytes ?? 0),
    isDirty: !!draft,
    isSaving: saving.isPending,
    conflict,
    discard,
    setText: (typed: string) => drafts.set(path, { base, text: typed }),
    save: () => saving.mutate({ base, text }),
    postpone: () => setConflict(undefined),
    merge({ theirs }: Conflict) {
      drafts.set(path, { base: theirs, text: merge(base.text, text, theirs.text) })
      setConflict(undefined)
    },
    keepMine({ theirs, file }: Conflict) {
      function onSuccess(saved: Base | undefined) {
        if (!saved || !file) return
        const bringBack = () => drafts.set(path, { base: saved, text: theirs.text })
        toastWithAction(t('knowledge.replaced'), t('knowledge.bringBack'), bringBack)
      }
      saving.mutate({ base: theirs, text }, { onSuccess })
    },
  }
}

export type Editing = ReturnType<typeof useEditing>
