import { FilePlus, Trash2 } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { Button, IconButton } from '@/ui/Button'
import { VERBATIM } from '@/ui/CodeField'
import { FormDialog } from '@/ui/Dialog'
import { TextField } from '@/ui/Field'
import { Notice } from '@/ui/Notice'
import { useDrafts } from './drafts'
import { ensurePack, putFile, refreshPacks, spelled, type Pack, type PackFile } from './packs'
import { useOpenFile } from './usePack'

function PathDialog(props: {
  title: string
  submitLabel: string
  initial: string
  onSubmit: (path: string) => Promise<unknown>
  onClose: () => void
  children?: ReactNode
}) {
  const { t } = useTranslation()
  const { initial, onSubmit, children, ...dialog } = props
  return (
    <FormDialog {...dialog} onSubmit={(values) => onSubmit(values.text('path').trim()).catch(withoutFieldName)}>
      <TextField
        name="path"
        label={t('knowledge.path')}
        hint={t('knowledge.pathHint')}
        defaultValue={initial}
        required
        ref={selectName}
        {...VERBATIM}
      />
      {children}
    </FormDialog>
  )
}

function selectName(input: HTMLInputElement | null) {
  input?.setSelectionRange(input.value.lastIndexOf('/') + 1, input.value.length)
}

function withoutFieldName(error: Error): never {
  error.message = error.message.replace(/^\w*rel_path: (.)/, (_, first: string) => first.toUpperCase())
  throw error
}

export function NewFileButton({ pack, folder }: { pack: Pack; folder: string }) {
  const { t } = useTranslation()
  const [asking, setAsking] = useState(false)
  const open = useOpenFile(pack)

  async function create(typed: string) {
    const path = spelled(/\.[A-Za-z]\w*$|\/$/.test(typed) ? typed : `${typed}.md`)
    const { status } = await putFile(await ensurePack(pack), path, new Blob(), 0)
    await refreshPacks()
    if (status === 'conflict') throw new Error(t('knowledge.exists', { path }))
    await open(path)
  }

  return (
    <>
      <Button onClick={() => setAsking(true)}>
        <FilePlus />
        {t('knowledge.newFile')}
      </Button>
      {asking && (
        <PathDialog
          title={t('knowledge.newFile')}
          submitLabel={t('common.create')}
          initial={folder}
          onSubmit={create}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  )
}

export function FileActions({ pack, file }: { pack: Pack; file: PackFile }) {
  const { t } = useTranslation()
  const [asking, setAsking] = useState<'rename' | 'delete'>()
  const open = useOpenFile(pack)
  const drafts = useDrafts(pack.team_id)
  const path = file.rel_path
  const referrers = pack.files.filter((other) => other !== file && other.references.includes(path))
  // Forced only once the dialog has named the files that refer to it.
  const request = { pack_id: pack.id, rel_path: path, expected_version: file.version, force: referrers.length > 0 }

  async function rename(typed: string) {
    const newPath = spelled(typed)
    if (newPath === path) return
    const reply = await call('knowledge/file/rename', { ...request, new_rel_path: newPath }).finally(refreshPacks)
    if (reply.status === 'conflict') throw new Error(t('knowledge.changedMeanwhile'))
    const draft = drafts.latest(path)
    // A draft that was out of date stays so.
    if (draft?.base.version === file.version) draft.base.version = reply.version
    if (draft) drafts.set(newPath, draft)
    drafts.set(path, undefined)
    await open(newPath, true)
  }

  async function remove() {
    const reply = await call('knowledge/file/delete', request).finally(refreshPacks)
    if (reply.status === 'conflict') throw new Error(t('knowledge.changedMeanwhile'))
    drafts.set(path, undefined)
    await open(undefined, true)
  }

  const warning = referrers.length > 0 && (
    <Notice tone="warning" title={t('knowledge.referred')}>
      {referrers.map((other) => other.rel_path).join('\n')}
    </Notice>
  )
  const onClose = () => setAsking(undefined)
  return (
    <>
      <Button variant="ghost" onClick={() => setAsking('rename')}>
        {t('knowledge.rename')}
      </Button>
      <IconButton label={t('knowledge.deleteFile')} onClick={() => setAsking('delete')}>
        <Trash2 />
      </IconButton>
      {asking === 'rename' && (
        <PathDialog
          title={t('knowledge.rename')}
          submitLabel={t(warning ? 'knowledge.renameAnyway' : 'knowledge.rename')}
          initial={path}
          onSubmit={rename}
          onClose={onClose}
        >
          {warning}
        </PathDialog>
      )}
      {asking === 'delete' && (
        <FormDialog
          title={t('common.deleteQuestion', { name: path })}
          description={t('knowledge.deleteFileText')}
          submitLabel={t(warning ? 'knowledge.deleteAnyway' : 'common.delete')}
          variant="danger"
          onSubmit={remove}
          onClose={onClose}
        >
          {warning}
        </FormDialog>
      )}
    </>
  )
}
