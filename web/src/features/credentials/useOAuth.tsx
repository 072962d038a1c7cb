import { useMutation } from '@tanstack/react-query'
import { useTranslation } from 'react-i18next'
import { call, type BodyOf } from '@/api/client'
import { describeError } from '@/api/errors'
import { Notice } from '@/ui/Notice'

/** `open` must be called in the click itself, or the browser blocks the window. `progress` is what to show meanwhile. */
export function useOAuth(request: BodyOf<'credential/oauth/start'>) {
  const { t } = useTranslation()
  const { mutate, data, error, isPending } = useMutation({
    async mutationFn(popup: Window | null) {
      const { url } = await call('credential/oauth/start', request)
      // The third party chose it, and the blank window still has the console's origin.
      if (!/^https?:\/\//i.test(url)) throw new Error(t('credentials.badLink'))
      const opened = popup !== null && !popup.closed
      if (opened) popup.location.replace(url)
      return { url, opened }
    },
    onError: (_, popup) => popup?.close(),
  })

  function open() {
    const popup = window.open('', '_blank', 'popup,width=560,height=720')
    if (popup) {
      popup.opener = null
      popup.document.body.textContent = t('credentials.opening')
    }
    mutate(popup)
  }

  const progress = error ? (
    <Notice tone="danger">{describeError(error)}</Notice>
  ) : (
    data && (
      <Notice tone={data.opened ? 'neutral' : 'warning'}>
        {t(data.opened ? 'credentials.inWindow' : 'credentials.blocked')}{' '}
        <a href={data.url} target="_blank" rel="noreferrer" className="link">
          {t('credentials.openLink')}
        </a>
      </Notice>
    )
  )
  return { open, busy: isPending, progress }
}
