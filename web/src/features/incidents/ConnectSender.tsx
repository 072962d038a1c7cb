import { useMutation } from '@tanstack/react-query'
import { KeyRound } from 'lucide-react'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { refresh, useServerInfo } from '@/api/queries'
import { Button } from '@/ui/Button'
import { Dialog } from '@/ui/Dialog'
import { SelectField } from '@/ui/Field'
import { CodeBlock } from '@/ui/markdown/CodeBlock'
import { Notice } from '@/ui/Notice'
import { toastError } from '@/ui/Toasts'
import { SENDERS, type Sender } from './senders'

const NAMES = Object.keys(SENDERS) as Sender[]
const LOOPBACK = /^(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])$/

function ConnectSender({ first = 'alertmanager' }: { first?: Sender }) {
  const { t } = useTranslation()
  const { public_url } = useServerInfo()
  const [sender, setSender] = useState(first)
  const key = useMutation({
    mutationFn: () => call('key/create', { name: t(`incidents.senders.${sender}.name`), purpose: 'alerts' }),
    onSuccess: () => refresh('key/list'),
    onError: toastError,
  })
  const { route, language, write } = SENDERS[sender]
  const url = `${public_url}/safari/${route}`
  return (
    <div className="space-y-3 text-sm">
      <div className="flex flex-wrap items-end gap-2">
        <div className="min-w-48 flex-1">
          <SelectField
            label={t('incidents.connect.sender')}
            options={NAMES.map((value) => ({ value, label: t(`incidents.senders.${value}.name`) }))}
            value={sender}
            onChange={setSender}
          />
        </div>
        {!key.data && (
          <Button variant="primary" className="min-h-9" busy={key.isPending} onClick={() => key.mutate()}>
            <KeyRound />
            {t('incidents.connect.createKey')}
          </Button>
        )}
      </div>
      {key.data ? (
        <Notice tone="success">{t('incidents.connect.keyReady')}</Notice>
      ) : (
        <p className="text-muted">{t('incidents.connect.keyText')}</p>
      )}
      <p>{t(`incidents.senders.${sender}.how`)}</p>
      {sender !== 'nightingale' && <CodeBlock label="URL" code={url} />}
      <CodeBlock
        key={sender}
        label={t(`incidents.senders.${sender}.where`)}
        language={language}
        code={write(url, key.data?.app_key ?? 'YOUR_KEY')}
      />
      {LOOPBACK.test(new URL(url).hostname) && (
        <p className="text-xs text-warning">{t('incidents.connect.loopback')}</p>
      )}
    </div>
  )
}

export function ConnectDialog({ onClose }: { onClose: () => void }) {
  const { t } = useTranslation()
  return (
    <Dialog wide title={t('incidents.connect.title')} onClose={onClose}>
      <ConnectSender />
      <div className="mt-5 text-right">
        <Button onClick={onClose}>{t('common.done')}</Button>
      </div>
    </Dialog>
  )
}

/** An empty page, with the way to fill it. */
export function NothingYet({ title, text, sender }: { title: string; text: string; sender?: Sender }) {
  return (
    <section aria-label={title} className="card p-4 sm:p-6">
      <h2 className="text-[15px] font-semibold">{title}</h2>
      <p className="mt-1 mb-5 text-sm text-muted">{text}</p>
      <ConnectSender first={sender} />
    </section>
  )
}
