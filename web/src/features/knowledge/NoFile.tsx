import { Link } from '@tanstack/react-router'
import { BookOpen, FileQuestion } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { Button, buttonClass } from '@/ui/Button'
import { EmptyState } from '@/ui/States'
import { NO_FILE, useDrafts } from './drafts'
import { NewFileButton } from './FileDialogs'
import { DUTY, type Pack } from './packs'
import { useOpenFile } from './usePack'

/** `upload` is given for an empty pack, which has no list to hold that button. */
export function NoFile({ pack, path, upload }: { pack: Pack; path: string; upload: ReactNode }) {
  const { t } = useTranslation()
  const drafts = useDrafts(pack.team_id)
  const open = useOpenFile(pack)
  const isDuty = path === DUTY

  function start() {
    drafts.set(path, { base: NO_FILE, text: isDuty ? t('knowledge.template') : '' })
    void open(path, true)
  }

  const reader = pack.team_id ? t('knowledge.teamDuty', { team: pack.name }) : t('knowledge.sharedDuty')
  return (
    <div className="flex flex-1 overflow-y-auto">
      <EmptyState
        icon={isDuty ? BookOpen : FileQuestion}
        title={t(isDuty ? (pack.can_edit ? 'knowledge.startTitle' : 'knowledge.noDuty') : 'knowledge.noFile')}
        text={isDuty ? t('knowledge.startText', { reader }) : path}
      >
        <div className="flex flex-wrap justify-center gap-2">
          {!upload && (
            <Link to="/knowledge" search={{ team: pack.team_id }} className={`${buttonClass()} @2xl:hidden`}>
              {t('knowledge.allFiles')}
            </Link>
          )}
          {pack.can_edit && (
            <Button variant="primary" onClick={start}>
              {t(isDuty ? 'knowledge.start' : 'knowledge.writeIt')}
            </Button>
          )}
          {pack.can_edit && upload && <NewFileButton pack={pack} folder="" />}
          {pack.can_edit && upload}
        </div>
        {pack.can_edit && upload && (
          <p className="mt-4 text-xs text-muted pointer-coarse:hidden">{t('knowledge.dropHint')}</p>
        )}
      </EmptyState>
    </div>
  )
}
