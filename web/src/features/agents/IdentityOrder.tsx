import { useTranslation } from 'react-i18next'
import { Notice } from '@/ui/Notice'
import type { identitiesOf } from './draft'

const SCENES = ['personal', 'team', 'automation'] as const

const USED = {
  none: { personal: 'none', team: 'none', automation: 'none' },
  service: { personal: 'service', team: 'service', automation: 'service' },
  member: { personal: 'member', team: 'speaker', automation: 'byScope' },
  both: { personal: 'memberOnly', team: 'service', automation: 'byScope' },
} as const

/** Whose identity a call carries, with the two authorizations as they are set. */
export function IdentityOrder({ identities }: { identities: ReturnType<typeof identitiesOf> }) {
  const { t } = useTranslation()
  return (
    <section aria-label={t('agents.identity.title')} className="space-y-2.5 rounded-xl border p-3 text-sm">
      <h3 className="font-medium">{t('agents.identity.title')}</h3>
      <dl aria-live="polite" className="grid gap-x-4 sm:grid-cols-[auto_1fr] sm:gap-y-1.5">
        {SCENES.map((scene) => (
          <div key={scene} className="contents">
            <dt className="text-muted">{t(`agents.identity.scenes.${scene}`)}</dt>
            <dd className="max-sm:mb-1.5">{t(`agents.identity.used.${USED[identities][scene]}`)}</dd>
          </div>
        ))}
      </dl>
      <Notice>{t(`agents.identity.cautions.${identities}`)}</Notice>
    </section>
  )
}
