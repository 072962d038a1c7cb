import { ClipboardPaste } from 'lucide-react'
import { useMemo, useRef, useState } from 'react'
import { flushSync } from 'react-dom'
import { useTranslation } from 'react-i18next'
import { Button } from '@/ui/Button'
import { CodeField } from '@/ui/CodeField'
import { DisclosureButton } from '@/ui/Disclosure'
import { Notice } from '@/ui/Notice'
import { readPasted, type PastedServer } from './pasted'

const EXAMPLE = '{"mcpServers": {"logs": {"url": "https://mcp.example.com/mcp"}}}'

/** Fills the form from another client's settings. The text may hold secrets, so it goes once it is used. */
export function PasteBox({ onChoose }: { onChoose: (server: PastedServer) => void }) {
  const { t } = useTranslation()
  const root = useRef<HTMLDivElement>(null)
  const [open, setOpen] = useState(false)
  const [text, setText] = useState('')
  const [leftOut, setLeftOut] = useState<string[]>([])
  const results = useMemo(() => (text.trim() ? readPasted(text) : []), [text])
  const servers = results.filter((each) => 'transport' in each)
  const problems = results.filter((each) => 'problem' in each)

  function show(shown: boolean) {
    flushSync(() => setOpen(shown))
    root.current?.querySelector<HTMLElement>(shown ? 'textarea' : 'button')?.focus()
  }

  function choose(server: PastedServer) {
    onChoose(server)
    setLeftOut(server.leftOut)
    setText('')
    show(false)
  }

  return (
    <div ref={root} className="space-y-2">
      <DisclosureButton open={open} onToggle={() => show(!open)}>
        <ClipboardPaste />
        {t('mcp.paste.open')}
      </DisclosureButton>
      {open && (
        <div className="space-y-2 border-l pl-3">
          <CodeField
            label={t('mcp.paste.label')}
            hint={t('mcp.paste.hint')}
            example={EXAMPLE}
            value={text}
            onChange={({ target }) => setText(target.value)}
          />
          {problems.length > 0 && (
            <Notice tone={servers.length > 0 ? 'warning' : 'danger'}>
              {problems
                .map((each) => {
                  const name = ('name' in each && each.name) || t('mcp.paste.unnamed')
                  return t(`mcp.paste.problems.${each.problem}`, { line: 0, word: '', ...each, name })
                })
                .join('\n')}
            </Notice>
          )}
          {servers.length > 1 && <p className="text-sm">{t('mcp.paste.several')}</p>}
          <div className="flex flex-wrap gap-2 empty:hidden">
            {servers.map((server, index) => (
              <Button key={index} className="max-w-full" onClick={() => choose(server)}>
                <span className="truncate">{t('mcp.paste.use', { name: server.name || t('mcp.paste.unnamed') })}</span>
              </Button>
            ))}
          </div>
        </div>
      )}
      {leftOut.length > 0 && <Notice tone="warning">{t('mcp.paste.leftOut', { words: leftOut.join(', ') })}</Notice>}
    </div>
  )
}
