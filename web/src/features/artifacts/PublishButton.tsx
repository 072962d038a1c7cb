import { useMutation } from '@tanstack/react-query'
import { Check, Upload } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { refresh } from '@/api/queries'
import { Button } from '@/ui/Button'
import { toast, toastError } from '@/ui/Toasts'
import type { SignedFile } from './files'

export function PublishButton({ fileId, publication }: { fileId: string; publication: SignedFile['publication'] }) {
  const { t } = useTranslation()
  const publish = useMutation({
    mutationFn: () => call('artifact/gallery/publish-from-file', { file_id: fileId }),
    onSuccess({ team_name: team }) {
      toast(team ? t('artifacts.publishedForTeam', { team }) : t('artifacts.publishedForYou'))
      void refresh('artifact/gallery/list')
    },
    onError: toastError,
  })
  const state = publish.isSuccess ? 'published' : publication
  if (state === 'unavailable') return null
  const done = state === 'published'
  return (
    <Button
      variant={done ? 'ghost' : 'secondary'}
      title={t(`artifacts.publishHints.${state}`)}
      aria-disabled={done}
      busy={publish.isPending}
      onClick={() => done || publish.mutate()}
    >
      {done ? <Check className="text-success" /> : !publish.isPending && <Upload />}
      {t(`artifacts.publish.${state}`)}
    </Button>
  )
}
