import { useEffect, useMemo, useRef } from 'react'
import { useTranslation } from 'react-i18next'
import { Button } from '@/ui/Button'
import { Diff } from '@/ui/Diff'
import { Notice } from '@/ui/Notice'
import { unifiedDiff } from './merge'
import type { Conflict, Editing } from './useEditing'

export function ConflictPanel(props: {
  editing: Editing
  conflict: Conflict
  onMerge: () => void
  onPostpone: () => void
}) {
  const { t } = useTranslation()
  const { editing, conflict } = props
  const { file, theirs } = conflict
  const panel = useRef<HTMLElement>(null)
  // Not on a button: someone who is still typing must not press it.
  useEffect(() => panel.current?.focus(), [conflict])
  const name = file?.updated_by_name || t('audit.formerMember')
  return (
    <section
      ref={panel}
      tabIndex={-1}
      aria-label={t('knowledge.conflict.title')}
      className="min-h-0 flex-1 space-y-4 overflow-y-auto p-3 outline-none @2xl:p-5"
    >
      <Notice tone="warning" title={file ? t('knowledge.conflict.changed', { name }) : t('knowledge.conflict.deleted')}>
        {t(file ? 'knowledge.conflict.changedText' : 'knowledge.conflict.deletedText')}
      </Notice>
      <div className="flex flex-wrap gap-2">
        {file && (
          <Button variant="primary" onClick={props.onMerge}>
            {t('knowledge.conflict.merge')}
          </Button>
        )}
        <Button
          variant={file ? 'secondary' : 'primary'}
          busy={editing.isSaving}
          onClick={() => editing.keepMine(conflict)}
        >
          {t('knowledge.conflict.keepMine')}
        </Button>
        <Button onClick={editing.discard}>{t(file ? 'knowledge.conflict.takeTheirs' : 'knowledge.discard')}</Button>
        <Button variant="ghost" onClick={props.onPostpone}>
          {t('common.cancel')}
        </Button>
      </div>
      <div className="grid gap-4 @5xl:auto-cols-fr @5xl:grid-flow-col">
        {file && <Changes title={t('knowledge.conflict.theirs')} before={editing.base.text} after={theirs.text} />}
        <Changes title={t('knowledge.conflict.mine')} before={editing.base.text} after={editing.text} />
      </div>
    </section>
  )
}

function Changes({ title, before, after }: { title: string; before: string; after: string }) {
  const { t } = useTranslation()
  const diff = useMemo(() => unifiedDiff(before, after), [before, after])
  return (
    <section aria-label={title} className="min-w-0 space-y-1.5">
      <h3 className="text-sm font-medium">{title}</h3>
      {diff ? <Diff diff={diff} /> : <p className="text-sm text-muted">{t('knowledge.conflict.none')}</p>}
    </section>
  )
}
