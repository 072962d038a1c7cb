import { Link } from '@tanstack/react-router'
import { ArrowDownToDot } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { useServerInfo } from '@/api/queries'
import { CopyButton } from '@/ui/CopyButton'
import { Exact } from '@/ui/Exact'
import { Panel } from './Panel'

const SKILLS = ['investigate_incident', 'analyze_logs', 'analyze_metrics'] as const
const OPTIONS = ['incognito', 'visibility', 'environment', 'environment_id'] as const

export function InboundPanel() {
  const { t } = useTranslation()
  const { agent_card_url: url } = useServerInfo()
  return (
    <Panel icon={ArrowDownToDot} title={t('agents.inbound.title')}>
      <div className="space-y-1.5">
        <p className="text-muted">{t('agents.inbound.text')}</p>
        <div className="flex items-center justify-between gap-2 rounded-lg bg-sunken py-1 pr-1 pl-2.5">
          <Exact text={url} />
          <CopyButton text={url} label={t('agents.inbound.copy')} />
        </div>
        {new URL(url).origin !== location.origin && (
          <p className="text-xs text-warning">{t('agents.inbound.otherAddress')}</p>
        )}
      </div>
      <div className="space-y-1">
        <h3 className="font-medium">{t('agents.inbound.authentication')}</h3>
        <p className="text-muted">
          {t('agents.inbound.authenticationText')}{' '}
          <Link to="/settings/keys" className="link whitespace-nowrap underline">
            {t('agents.inbound.keys')}
          </Link>
        </p>
      </div>
      <Terms title={t('agents.skills')} terms={SKILLS.map((id) => [id, t(`agents.inbound.skills.${id}`)])} />
      <Terms
        title={t('agents.inbound.runOptions')}
        terms={OPTIONS.map((name) => [name, t(`agents.inbound.options.${name}`)])}
      />
    </Panel>
  )
}

function Terms({ title, terms }: { title: string; terms: [string, string][] }) {
  return (
    <div className="space-y-1">
      <h3 className="font-medium">{title}</h3>
      <dl className="space-y-1">
        {terms.map(([term, meaning]) => (
          <div key={term} className="grid items-baseline gap-x-3 sm:grid-cols-[10rem_1fr]">
            <dt className="font-mono text-xs">{term}</dt>
            <dd className="text-muted">{meaning}</dd>
          </div>
        ))}
      </dl>
    </div>
  )
}
