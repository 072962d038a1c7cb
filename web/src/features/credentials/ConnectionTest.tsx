import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { describeError } from '@/api/errors'
import { Button } from '@/ui/Button'
import { Notice } from '@/ui/Notice'
import { ConnectFrom, useConnectFrom } from './ConnectFrom'

interface Testing<Result> {
  /** The settings that the result depends on. */
  settings: object
  /** Shows an error by the field that it is about, or throws it again. */
  onRefused: (error: unknown, form: HTMLFormElement) => void
  show: (result: Result) => ReactNode
}

/** Test connection, from an environment that is chosen for the test alone. */
export function ConnectionTest<Result extends { status: string }>(
  props: Testing<Result> & {
    /** The environments that the endpoint is offered in. */
    offered: string[]
    sandboxHint: string
    onTest: (environmentId: string) => Promise<Result>
  },
) {
  const from = useConnectFrom(props.offered)
  return (
    <TestPanel
      {...props}
      settings={{ ...props.settings, from: from.environment_id, team_id: 0, environments: [] }}
      hint={from.environment_id ? '' : props.sandboxHint}
      onTest={() => props.onTest(from.environment_id)}
    >
      <ConnectFrom {...from} />
    </TestPanel>
  )
}

/** Tries the form as it stands. The children say from where, and the hint stays until it has connected. */
export function TestPanel<Result extends { status: string }>(
  props: Testing<Result> & { hint: string; onTest: () => Promise<Result>; children: ReactNode },
) {
  const { t } = useTranslation()
  const subject = JSON.stringify(props.settings)
  const trial = useMutation({
    mutationFn: ({ form }: { subject: string; form: HTMLFormElement | null }) =>
      props.onTest().catch((error: unknown) => {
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
        <div className="min-w-0 grow basis-36">{props.children}</div>
        <Button
          className="min-h-9 pointer-coarse:min-h-11"
          busy={isCurrent && trial.isPending}
          onClick={({ currentTarget: { form } }) => trial.mutate({ subject, form })}
        >
          {t('mcp.test.submit')}
        </Button>
      </div>
      {props.hint && !(isCurrent && trial.data?.status === 'connected') && (
        <p className="text-xs text-muted">{props.hint}</p>
      )}
      {isCurrent && trial.error && <Notice tone="danger">{describeError(trial.error)}</Notice>}
      {isCurrent && trial.data && props.show(trial.data)}
    </section>
  )
}
