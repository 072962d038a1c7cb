import { ExternalLink, Telescope } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import type { TaskReport } from '@/api/types'
import { CitedText } from '@/features/session/citations/CitedText'
import { plainOutput } from '@/lib/terminal'
import { Disclosure, LINE } from '@/ui/Disclosure'
import { CodeBlock } from '@/ui/markdown/CodeBlock'
import { gistOf } from './gist'
import { KindBadge, Name, Note, StatusLabel, StatusRing } from './marks'
import { useShowPanel } from './panel'

/** What a task told the agent: a batch of a monitor's output, or its end. */
export function ReportLine({ report }: { report: TaskReport }) {
  const { t } = useTranslation()
  const show = useShowPanel()
  const { kind, status, text, exit_code } = report
  const ended = status !== 'running'
  // A monitor's end has none of its own: what it printed came in batches.
  const hasOutput = kind === 'shell' || text !== ''
  const gist = gistOf(report, text)
  return (
    <div className="@container">
      <Disclosure
        summary={
          <>
            {ended ? (
              <StatusRing status={status} />
            ) : (
              <Telescope role="img" aria-label={t('tasks.kind.monitor')} className="text-accent" />
            )}
            {report.remote_agent_id && <KindBadge of={report} />}
            <span className="flex min-w-0 items-baseline gap-x-2 py-1 @max-lg:flex-wrap">
              <span className="max-w-full shrink-0 truncate font-medium text-ink @lg:max-w-64">
                <Name of={report} />
              </span>
              {ended && <StatusLabel status={status} />}
              {exit_code !== null && <span className="shrink-0 text-xs">{t('tasks.exit', { code: exit_code })}</span>}
              {gist && <span className={kind === 'agent' ? 'truncate' : 'truncate font-mono text-xs'}>{gist}</span>}
            </span>
          </>
        }
      >
        <div className="mt-1 mb-2 space-y-1 sm:ml-6">
          {kind === 'agent'
            ? text && <CitedText text={text} streaming={false} citations={report.citations} />
            : hasOutput && <CodeBlock label={t('tool.output')} code={plainOutput(text) || t('tool.noOutput')} />}
          <button type="button" className={`${LINE} hover:text-ink`} onClick={() => show(report.task_id)}>
            {t('tasks.open')}
            <ExternalLink className="size-3.5" />
          </button>
        </div>
      </Disclosure>
      <Note of={report} className="pb-1 pl-6" />
    </div>
  )
}
