import { useMutation } from '@tanstack/react-query'
import { useTranslation } from 'react-i18next'
import { Switch } from '@/ui/Switch'
import { toastError } from '@/ui/Toasts'
import type { Scoped } from './scopes'

/** `onChange` saves the change and fetches the resource again. */
export function EnableSwitch(props: { resource: Scoped; onChange: (enabled: boolean) => Promise<unknown> }) {
  const { t } = useTranslation()
  const { name, enabled } = props.resource
  const change = useMutation({ mutationFn: (wanted: boolean) => props.onChange(wanted), onError: toastError })
  return (
    <Switch
      aria-label={t('scope.enable', { name })}
      title={t(enabled ? 'common.disable' : 'common.enable')}
      className="h-8 px-2 pointer-coarse:h-10"
      checked={change.isPending ? change.variables : enabled}
      onChange={(wanted) => change.isPending || change.mutate(wanted)}
    />
  )
}
