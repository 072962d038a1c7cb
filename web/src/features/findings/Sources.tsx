import { useTranslation } from 'react-i18next'
import type { Report } from '@/api/types'
import { Badge } from '@/ui/Badge'
import { Disclosure } from '@/ui/Disclosure'

/** What the findings rest on, and what they left out. */
export function Sources({ report }: { report: Report }) {
  const { t } = useTranslation()
  const { sources, skipped, notes } = report
  return (
    <div className="border-t px-4 py-1.5">
      <Disclosure
        summary={
          <>
            {t('findings.sources', { count: sources.length })}
            {notes.length > 0 && <Badge>{t('findings.notes', { count: notes.length })}</Badge>}
            {skipped.length > 0 && <Badge tone="warning">{t('findings.skipped', { count: skipped.length })}</Badge>}
          </>
        }
      >
        <ul className="space-y-1 pt-1 pb-2 text-sm text-muted wrap-anywhere">
          {sources.map((source, index) => (
            <li key={index}>
              <span className="mr-2 text-ink">{source.name}</span>
              {t(`findings.source.${source.kind}`)} · {t('findings.rows', { count: source.rows })}{' '}
              {source.baseline && <Badge>{t('findings.baseline')}</Badge>}
            </li>
          ))}
          {skipped.map((file, index) => (
            <li key={index}>
              <span className="mr-2 text-warning">{file.name}</span>
              {file.reason}
            </li>
          ))}
          {notes.map((note, index) => (
            <li key={index}>{note}</li>
          ))}
        </ul>
      </Disclosure>
    </div>
  )
}
