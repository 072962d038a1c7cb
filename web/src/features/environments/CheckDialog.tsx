import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import type { Schemas } from '@/api/types'
import { formatDuration } from '@/lib/format'
import { Button } from '@/ui/Button'
import { VERBATIM } from '@/ui/CodeField'
import { Dialog } from '@/ui/Dialog'
import { TextField } from '@/ui/Field'
import { Form, type FormValues } from '@/ui/Form'
import { Notice } from '@/ui/Notice'
import { useFieldProblems } from '@/ui/useFieldProblems'
import type { Environment } from './list'

export function CheckDialog({ environment, onClose }: { environment: Environment; onClose: () => void }) {
  const { t } = useTranslation()
  const problems = useFieldProblems(['url'])
  const [url, setUrl] = useState('')
  const [checked, setChecked] = useState<{ url: string; result: Schemas['CheckResult'] }>()
  const { environment_id, name } = environment

  async function check(_: FormValues, form: HTMLFormElement) {
    setChecked(undefined)
    try {
      setChecked({ url, result: await call('environment/check', { environment_id, url, as_command: true }) })
    } catch (error) {
      problems.show(error, form)
    }
  }

  return (
    <Dialog title={t('urlCheck.title', { name })} description={t('urlCheck.text')} onClose={onClose}>
      <Form
        submitLabel={t('urlCheck.submit')}
        onSubmit={check}
        actions={<Button onClick={onClose}>{t('common.close')}</Button>}
      >
        {problems.at(
          'url',
          <TextField
            label={t('urlCheck.url')}
            type="url"
            required
            maxLength={2000}
            placeholder="http://prometheus.internal:9090/-/ready"
            value={url}
            onChange={(event) => setUrl(event.target.value)}
            {...VERBATIM}
          />,
        )}
        {checked?.url === url && <CheckResult result={checked.result} />}
      </Form>
    </Dialog>
  )
}

function CheckResult({ result }: { result: Schemas['CheckResult'] }) {
  const { t, i18n } = useTranslation()
  if (!result.reachable) {
    return (
      <Notice tone="danger" title={t('urlCheck.failed')}>
        {result.message}
      </Notice>
    )
  }
  const duration = formatDuration(result.duration_ms, i18n.language)
  return (
    <Notice tone={result.status_code < 400 ? 'success' : 'warning'}>
      {t('urlCheck.answered', { status: result.status_code, duration })}
    </Notice>
  )
}
