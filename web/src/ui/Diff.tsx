import { useMemo } from 'react'
import { useTranslation } from 'react-i18next'
import { classes } from '@/lib/classes'
import { diffLines } from './diffLines'
import { Revealed } from './Exact'

const LOOKS = {
  added: { Tag: 'ins', sign: '+', fill: 'bg-success-soft', ink: 'text-success' },
  removed: { Tag: 'del', sign: '−', fill: 'bg-danger-soft', ink: 'text-danger' },
  kept: { Tag: 'span', sign: '', fill: '', ink: '' },
  note: { Tag: 'span', sign: '', fill: 'bg-hover text-muted', ink: '' },
} as const

/** A unified diff. Someone may approve it, so no character of it is hidden. */
export function Diff({ diff }: { diff: string }) {
  const { t } = useTranslation()
  const lines = useMemo(() => diffLines(diff), [diff])
  return (
    <div
      role="group"
      aria-label={t('diff.title')}
      // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- a keyboard must be able to scroll it
      tabIndex={0}
      dir="ltr"
      translate="no"
      className="relative max-h-96 min-w-0 overflow-y-auto rounded-lg border bg-raised font-mono text-xs/5"
    >
      {lines.map(({ kind, text }, index) => {
        const { Tag, sign, fill, ink } = LOOKS[kind]
        return (
          <div key={index} className={classes('flex min-h-5 pr-2', fill)}>
            <span aria-hidden className={classes('w-6 shrink-0 text-center font-semibold select-none', ink)}>
              {sign}
            </span>
            {(kind === 'added' || kind === 'removed') && (
              <span className="sr-only select-none">{t(`diff.${kind}`)}</span>
            )}
            <Tag className="min-w-0 whitespace-break-spaces no-underline wrap-anywhere">
              <Revealed text={text} />
            </Tag>
          </div>
        )
      })}
    </div>
  )
}
