import { Sparkles } from 'lucide-react'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { VERBATIM } from '@/ui/CodeField'
import { TextField } from '@/ui/Field'
import { Form } from '@/ui/Form'
import type { Template } from './draft'
import { flashaiOrigin, flashaiTemplate } from './flashai'
import { Panel } from './Panel'

const EXAMPLE = 'flashcat.example.com'

export function FlashaiPanel({ onUse }: { onUse: (template: Template) => void }) {
  const { t } = useTranslation()
  const [domain, setDomain] = useState('')
  const url = flashaiOrigin(domain)
  const origin = url?.origin ?? `https://${EXAMPLE}`

  async function use() {
    if (!url) throw new Error(t('agents.flashai.badDomain', { example: EXAMPLE }))
    onUse(flashaiTemplate(url))
  }

  return (
    <Panel icon={Sparkles} title={t('agents.flashai.title')}>
      <p className="text-muted">{t('agents.flashai.text')}</p>
      <ol className="list-decimal space-y-1 pl-5 *:pl-1 marker:text-muted">
        <li>{t('agents.flashai.release')}</li>
        <li>{t('agents.flashai.setting', { page: `${origin}/config`, origin })}</li>
        <li>{t('agents.flashai.network')}</li>
      </ol>
      <Form submitLabel={t('agents.flashai.use')} variant="secondary" onSubmit={use}>
        <TextField
          label={t('agents.flashai.domain')}
          hint={t('agents.flashai.domainHint')}
          inputMode="url"
          required
          placeholder={EXAMPLE}
          value={domain}
          onChange={({ target }) => setDomain(target.value)}
          {...VERBATIM}
        />
      </Form>
    </Panel>
  )
}
