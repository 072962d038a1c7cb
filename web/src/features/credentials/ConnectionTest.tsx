import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { describeError } from '@/api/errors'
import { Button } from '@/ui/Button'
import { Notice } from '@/ui/Notice'
import { ConnectFrom, useConnectFrom } from './ConnectFrom'

/** Test connection, with the form as it stands. */
export function ConnectionTest<Result extends { status: string }>(props: {
  /** The environments that the endpoint is offered in. */
  offered: string[]
  /** The settings that the result depends on. */
  settings: object
  sandboxHint: string
  onTest: (environmentId: string) => Promise<Result>
  /** Shows an error by the field that it is about, or throws it again. */
  onRefused: (error: unknown, form: HTMLFormElement) => void
  show: (result: Result) => ReactNode
}) {
  const { t } = useTranslation()
  const from = useConnectFrom(props.offered)
  const subject = JSON.stringify({ ...props.settings, from: from.environment_id, team_id: 0, environments: [] })
  const trial = useMutation({
    mutationFn: ({ form }: { subject: string; form: HTMLFormElement | null }) =>
      props.onTest(from.environment_id).catch((error: unknown) => {
        if (!form) throw error
        props.onRefused(error, form)
        return null
      }),
  })
  // The result of other settings would mislead.
  const isCurrent = trial.variables?.subject === subject
  return (
    <section aria-label={t('mcp.test.title')} className="space-y-3 rounded-xl border bg-sunken p-3">
      <div className="flex flex-wrap items-end justify-end gap-2">
        <div className="min-w-0 grow basis-36">
          <ConnectFrom {...from} />
        </div>
        <Button
          className="min-h-9 pointer-coarse:min-h-11"
          busy={isCurrent && trial.isPending}
          onClick={({ currentTarget: { form } }) => trial.mutate({ subject, form })}
        >
          {t('mcp.test.submit')}
        </Button>
      </div>
      {!from.environment_id && !(isCurrent && trial.data?.status === 'connected') && (
        <p className="text-xs text-muted">{props.sandboxHint}</p>
      )}
      {isCurrent && trial.error && <Notice tone="danger">{describeError(trial.error)}</Notice>}
      {isCurrent && trial.data && props.show(trial.data)}
    </section>
  )
}
