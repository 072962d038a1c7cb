import { useMutation } from '@tanstack/react-query'
import { useEffect, useMemo, useRef, useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { describeError } from '@/api/errors'
import type { Offer } from '@/features/composer/folders'
import { Badge } from '@/ui/Badge'
import { Button } from '@/ui/Button'
import { Dialog } from '@/ui/Dialog'
import { CheckRow } from '@/ui/Field'
import { Notice } from '@/ui/Notice'
import { toast } from '@/ui/Toasts'
import { ensurePack, putFile, refreshPacks, type Pack, type PackFile } from './packs'
import { isFolder, planUpload } from './uploadPlan'

export interface Offered {
  offers: Offer[]
  /** The pack's when the dialog opened. One that has changed since is not replaced. */
  files: PackFile[]
  keepNames: boolean
}

export function UploadDialog({ pack, offered, onClose }: { pack: Pack; offered: Offered; onClose: () => void }) {
  const { t } = useTranslation()
  const [keepNames, setKeepNames] = useState(offered.keepNames)
  const [tried, setTried] = useState(0)
  const { uploads, skipped } = useMemo(() => planUpload(offered.offers, keepNames, offered.files), [offered, keepNames])
  const replaced = uploads.filter(({ version }) => version)
  const isOpen = useRef(true)
  useEffect(() => {
    isOpen.current = true
    return () => void (isOpen.current = false)
  }, [])

  const sending = useMutation({
    async mutationFn() {
      const packId = await ensurePack(pack)
      const refused: Row[] = []
      for (const [index, { path, file, version }] of uploads.entries()) {
        if (!isOpen.current) break
        const note = await putFile(packId, path, file, version).then(
          ({ status }) => status === 'conflict' && t('knowledge.upload.changed'),
          describeError,
        )
        if (note) refused.push({ path, note })
        setTried(index + 1)
      }
      await refreshPacks()
      return refused
    },
  })

  function onSuccess(refused: Row[]) {
    if (refused.length > 0) return
    toast(t('knowledge.upload.done', { count: uploads.length }))
    onClose()
  }

  const title = t('knowledge.upload.title', { name: pack.name })
  if (sending.data?.length) {
    return (
      <Dialog title={title} onClose={onClose}>
        <div className="space-y-4">
          <Notice tone="warning">{t('knowledge.upload.done', { count: uploads.length - sending.data.length })}</Notice>
          <Rows title={t('knowledge.upload.refused')} rows={sending.data} stacked />
          <div className="flex justify-end">
            <Button onClick={onClose}>{t('common.close')}</Button>
          </div>
        </div>
      </Dialog>
    )
  }
  return (
    <Dialog title={title} onClose={onClose}>
      <div className="space-y-4">
        {offered.offers.some(isFolder) && (
          <div className="-mx-2">
            <CheckRow
              checked={keepNames}
              disabled={sending.isPending}
              onChange={(event) => setKeepNames(event.target.checked)}
            >
              {t('knowledge.upload.keepName')}
            </CheckRow>
            {!offered.keepNames && <p className="pr-2 pl-8.5 text-xs text-muted">{t('knowledge.upload.bare')}</p>}
          </div>
        )}
        <Rows
          title={t('knowledge.upload.replaced')}
          rows={replaced.map(({ path }) => ({
            path,
            note: <Badge tone="warning">{t('knowledge.upload.overwritten')}</Badge>,
          }))}
        />
        <Rows title={t('knowledge.upload.added')} rows={uploads.filter(({ version }) => !version)} />
        <Rows
          title={t('knowledge.upload.skipped')}
          rows={skipped.map(({ path, reason }) => ({ path, note: t(`knowledge.upload.reasons.${reason}`) }))}
        />
        {uploads.length === 0 && <Notice>{t('knowledge.upload.nothing')}</Notice>}
        {sending.error && <Notice tone="danger">{describeError(sending.error)}</Notice>}
        <div className="flex justify-end gap-2">
          <Button onClick={onClose}>{t('common.cancel')}</Button>
          <Button
            variant="primary"
            disabled={uploads.length === 0}
            busy={sending.isPending}
            onClick={() => sending.mutate(undefined, { onSuccess })}
          >
            {sending.isPending ? `${tried} / ${uploads.length}` : t('knowledge.upload.send', { count: uploads.length })}
          </Button>
        </div>
      </div>
    </Dialog>
  )
}

interface Row {
  path: string
  note?: ReactNode
}

function Rows({ title, rows, stacked }: { title: string; rows: Row[]; stacked?: boolean }) {
  if (rows.length === 0) return null
  return (
    <div>
      <h3 className="mb-1.5 text-sm font-medium">
        {title} <span className="font-normal text-muted">{rows.length}</span>
      </h3>
      <ul
        aria-label={title}
        // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- a keyboard must be able to scroll it
        tabIndex={0}
        className="max-h-44 divide-y overflow-y-auto rounded-lg border text-sm"
      >
        {rows.map(({ path, note }, index) => (
          <li key={index} className={`flex justify-between gap-x-3 px-3 py-1.5 ${stacked ? 'flex-col' : 'flex-wrap'}`}>
            <span className="min-w-0 wrap-anywhere">{path}</span>
            <span className="text-muted wrap-anywhere">{note}</span>
          </li>
        ))}
      </ul>
    </div>
  )
}
