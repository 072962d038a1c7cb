import { useQuery } from '@tanstack/react-query'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import type { Schemas } from '@/api/types'
import { signedQuery } from '@/features/artifacts/files'
import { openPreview, type PreviewTarget } from '@/features/artifacts/preview'
import { useSessionTools } from '../context'

/** The pictures that a tool gave. Each opens in the preview panel. */
export function ResultImages({ images }: { images: Schemas['ResultImage'][] }) {
  const { t } = useTranslation()
  const { share_token: shareToken } = useSessionTools().address
  return (
    <ul aria-label={t('tool.images')} className="mt-1 mb-2 ml-6 flex flex-wrap gap-2 empty:hidden">
      {images.map(({ file_id: fileId, name }) => (
        <li key={fileId} className="max-w-full">
          <Picture target={{ fileId, name, shareToken, readOnly: true }} />
        </li>
      ))}
    </ul>
  )
}

function Picture({ target }: { target: PreviewTarget }) {
  const { t } = useTranslation()
  const { name } = target
  // Apart from the panel's, which needs a fresh link each time that it opens.
  const signed = signedQuery(target)
  const { data, isError } = useQuery({ ...signed, queryKey: [...signed.queryKey, 'inline'] })
  const [broken, setBroken] = useState(false)
  if (isError || broken) return <p className="text-sm text-muted">{t('tool.imageGone', { name })}</p>
  return (
    <button
      type="button"
      aria-label={t('artifacts.open', { name })}
      className="grid h-40 max-w-full min-w-24 place-items-center overflow-hidden rounded-lg border bg-sunken hover:border-edge"
      onClick={() => openPreview(target)}
    >
      {data && (
        <img src={data.preview_url} alt={name} className="max-h-40 max-w-full" onError={() => setBroken(true)} />
      )}
    </button>
  )
}
