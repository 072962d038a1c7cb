import { FileArchive, Upload } from 'lucide-react'
import { useRef } from 'react'
import { useTranslation } from 'react-i18next'
import { uploadSkill } from '@/api/client'
import { formatBytes } from '@/lib/format'
import { Button } from '@/ui/Button'
import { Dialog } from '@/ui/Dialog'
import { Form } from '@/ui/Form'
import { SaveDialog } from './SaveDialog'
import { refreshSkills, type Skill } from './skills'

const MAX_MEGABYTES = 100

interface Props {
  file?: File
  replacing?: Skill
  preferredScope: number | null
  onChoose: (file: File) => void
  onSaved: (skill: Skill) => void
  onClose: () => void
}

export function UploadDialog({ file, replacing, preferredScope, onChoose, onSaved, onClose }: Props) {
  const { t } = useTranslation()
  const attempt = file && `${file.name} ${file.size} ${file.lastModified}`
  const picker = <ArchivePicker file={file} onChoose={onChoose} />

  // A browser reports either of the last two as a lost connection.
  async function send(fields: Parameters<typeof uploadSkill>[1]) {
    if (!file) throw new Error(t('skills.chooseFirst'))
    if (file.size > MAX_MEGABYTES * 2 ** 20) throw new Error(t('skills.tooLarge', { limit: MAX_MEGABYTES }))
    await file
      .slice(0, 1)
      .arrayBuffer()
      .catch(() => Promise.reject(new Error(t('skills.fileChanged'))))
    return uploadSkill(file, fields)
  }

  async function replace({ skill_id }: Skill) {
    const skill = await send({ skill_id })
    await refreshSkills()
    onSaved(skill)
    onClose()
  }

  if (replacing) {
    return (
      <Dialog
        title={t('skills.replaceTitle', { name: replacing.name })}
        description={t('skills.replaceText')}
        onClose={onClose}
      >
        <div className="space-y-4">
          {picker}
          <Form
            key={attempt}
            submitLabel={t('skills.replace')}
            actions={<Button onClick={onClose}>{t('common.cancel')}</Button>}
            onSubmit={() => replace(replacing)}
          />
        </div>
      </Dialog>
    )
  }
  return (
    <SaveDialog
      title={t('skills.uploadTitle')}
      description={t('skills.trust')}
      submitLabel={t('skills.upload')}
      preferredScope={preferredScope}
      attempt={attempt}
      save={send}
      onSaved={onSaved}
      onClose={onClose}
    >
      {picker}
    </SaveDialog>
  )
}

function ArchivePicker({ file, onChoose }: Pick<Props, 'file' | 'onChoose'>) {
  const { t } = useTranslation()
  const input = useRef<HTMLInputElement>(null)
  return (
    <div>
      <button
        type="button"
        className="flex w-full flex-col items-center gap-1 rounded-xl border border-dashed border-edge px-4 py-5 hover:bg-hover"
        onClick={() => input.current?.click()}
      >
        {file ? <FileArchive className="size-5 text-accent" /> : <Upload className="size-5 text-muted" />}
        <span className="font-medium wrap-anywhere">{file?.name ?? t('skills.choose')}</span>
        <span className="text-xs text-muted">
          {file ? t('skills.chosen', { size: formatBytes(file.size) }) : t('skills.formats', { limit: MAX_MEGABYTES })}
        </span>
      </button>
      {/* With no `accept`: phones grey out an extension that they don't know, such as .skill. */}
      <input
        ref={input}
        type="file"
        hidden
        onChange={({ target }) => {
          if (target.files?.[0]) onChoose(target.files[0])
          target.value = ''
        }}
      />
    </div>
  )
}
