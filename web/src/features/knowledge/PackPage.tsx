import { Link, useNavigate } from '@tanstack/react-router'
import { ChevronRight, Lock } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { MoveButton } from '@/features/scope/MoveButton'
import { useReadOnlyReason } from '@/features/scope/scopes'
import { Page } from '@/features/shell/Page'
import { classes } from '@/lib/classes'
import { usePageTitle } from '@/lib/hooks'
import { ConfirmButton } from '@/ui/ConfirmButton'
import { EmptyState, ErrorState, Skeleton } from '@/ui/States'
import { useDrafts } from './drafts'
import { FileList } from './FileList'
import { FilePane } from './FilePane'
import { NoFile } from './NoFile'
import { DUTY, fileAt, refreshPacks, type Pack } from './packs'
import { UploadButton, useUpload } from './Upload'
import { usePack } from './usePack'

export function PackPage({ teamId, path }: { teamId: number; path?: string }) {
  const { t } = useTranslation()
  const { pack, error } = usePack(teamId)
  usePageTitle([path, pack?.name, t('knowledge.title')].filter(Boolean).join(' · '))
  const header = (
    <>
      <Link to="/knowledge" className="shrink-0 rounded-sm text-muted hover:text-ink" activeOptions={{ exact: true }}>
        {t('knowledge.title')}
      </Link>
      <ChevronRight className="size-3.5 text-muted" />
      <h1 className="min-w-0 flex-1 truncate font-medium">{pack?.name}</h1>
      {pack?.id && <PackActions pack={pack} />}
    </>
  )
  return (
    <Page header={header}>
      {pack && <Workspace pack={pack} path={path} />}
      {pack === null && <EmptyState icon={Lock} title={t('knowledge.noScope')} text={t('knowledge.noScopeText')} />}
      {pack === undefined && (error ? <ErrorState error={error} onRetry={() => void refreshPacks()} /> : <Skeleton />)}
    </Page>
  )
}

function PackActions({ pack }: { pack: Pack }) {
  const { t } = useTranslation()
  const navigate = useNavigate()
  const drafts = useDrafts(pack.team_id)

  async function move(team: number) {
    await call('knowledge/pack/update', { pack_id: pack.id, team_id: team })
    await navigate({ to: '/knowledge', search: { team } })
    await refreshPacks()
  }

  async function remove() {
    await call('knowledge/pack/delete', { pack_id: pack.id })
    drafts.clear()
    await navigate({ to: '/knowledge' })
    await refreshPacks()
  }

  return (
    <>
      <MoveButton resource={pack} onMove={move} />
      {pack.can_edit && (
        <ConfirmButton
          label={t('knowledge.deletePack')}
          question={t('knowledge.deletePackQuestion', { name: pack.name })}
          consequence={t('knowledge.deletePackText', { files: t('composer.fileCount', { count: pack.files.length }) })}
          onConfirm={remove}
        />
      )}
    </>
  )
}

/** Side by side where there is room. Otherwise the list, until a file is chosen. */
function Workspace({ pack, path }: { pack: Pack; path?: string }) {
  const readOnlyReason = useReadOnlyReason(pack)
  const drafts = useDrafts(pack.team_id).all
  const upload = useUpload(pack)
  const isEmpty = pack.files.length + drafts.size === 0
  const shown = path ?? DUTY
  return (
    <div className="@container relative flex min-h-0 flex-1 flex-col">
      {!pack.can_edit && (
        <p className="flex items-center gap-2 border-b bg-sunken px-4 py-2 text-sm text-muted wrap-anywhere md:px-5">
          <Lock className="size-3.5" />
          {readOnlyReason}
        </p>
      )}
      <div className="flex min-h-0 flex-1">
        {!isEmpty && (
          <div className={classes('min-w-0 flex-1 @2xl:flex @2xl:max-w-64 @2xl:border-r', path ? 'hidden' : 'flex')}>
            <FileList pack={pack} selected={shown} upload={<UploadButton onOffer={upload.offer} />} />
          </div>
        )}
        <div className={classes('min-w-0 flex-1 flex-col @2xl:flex', path || isEmpty ? 'flex' : 'hidden')}>
          {fileAt(pack, shown) || drafts.has(shown) ? (
            <FilePane key={shown} pack={pack} path={shown} />
          ) : (
            <NoFile pack={pack} path={shown} upload={isEmpty && <UploadButton onOffer={upload.offer} />} />
          )}
        </div>
      </div>
      {upload.view}
    </div>
  )
}
