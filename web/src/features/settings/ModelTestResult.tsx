import { useTranslation } from 'react-i18next'
import { describeError } from '@/api/errors'
import type { Schemas } from '@/api/types'
import { formatDuration } from '@/lib/format'
import { Notice } from '@/ui/Notice'

export function ModelTestResult({ result, error }: { result?: Schemas['ModelTest']; error: unknown }) {
  const { t, i18n } = useTranslation()
  if (!result?.ok) {
    return (
      <Notice tone="danger" title={t('models.testFailed')}>
        {result?.message ?? describeError(error)}
      </Notice>
    )
  }
  const duration = formatDuration(result.latency_ms, i18n.language)
  if (!result.calls_tools) return <Notice tone="warning">{t('models.testNoTools', { duration })}</Notice>
  return <Notice tone="success">{t('models.testPassed', { duration })}</Notice>
}
