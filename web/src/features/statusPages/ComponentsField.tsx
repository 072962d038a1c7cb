import { ArrowUp, Plus, X } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { randomId } from '@/lib/randomId'
import { Button, IconButton } from '@/ui/Button'

const MAX_COMPONENTS = 100
const INPUT =
  'h-9 min-w-0 rounded-lg border border-edge bg-raised px-2.5 focus-visible:-outline-offset-1 pointer-coarse:h-11'

export interface ComponentRow {
  key: string
  /** Blank for a new one. */
  component_id: string
  name: string
  description: string
}

export const blankComponent = (): ComponentRow => ({ key: randomId(), component_id: '', name: '', description: '' })

export function ComponentsField({
  rows,
  onChange,
}: {
  rows: ComponentRow[]
  onChange: (rows: ComponentRow[]) => void
}) {
  const { t } = useTranslation()
  return (
    <fieldset className="min-w-0 space-y-2">
      <legend className="text-sm font-medium">{t('statusPages.components')}</legend>
      <p className="text-xs text-muted">{t('statusPages.page.componentsHint')}</p>
      {rows.map((row, index) => {
        const number = index + 1
        const edit = (change: Partial<ComponentRow>) => onChange(rows.with(index, { ...row, ...change }))
        const others = rows.toSpliced(index, 1)
        return (
          <div key={row.key} className="flex items-start gap-0.5 max-sm:pb-1.5">
            <div className="mr-1 grid min-w-0 flex-1 gap-1.5 sm:grid-cols-[2fr_3fr]">
              <input
                aria-label={t('statusPages.page.componentName', { number })}
                placeholder={t('common.name')}
                className={INPUT}
                maxLength={100}
                required={Boolean(row.component_id || row.description)}
                value={row.name}
                onChange={(event) => edit({ name: event.target.value })}
              />
              <input
                aria-label={t('statusPages.page.componentDescription', { number })}
                placeholder={t('statusPages.page.description')}
                className={INPUT}
                maxLength={500}
                value={row.description}
                onChange={(event) => edit({ description: event.target.value })}
              />
            </div>
            <IconButton
              label={t('statusPages.page.moveUp', { number })}
              disabled={index === 0}
              onClick={() => onChange(others.toSpliced(index - 1, 0, row))}
            >
              <ArrowUp />
            </IconButton>
            <IconButton label={t('statusPages.page.remove', { number })} onClick={() => onChange(others)}>
              <X />
            </IconButton>
          </div>
        )
      })}
      <Button disabled={rows.length >= MAX_COMPONENTS} onClick={() => onChange([...rows, blankComponent()])}>
        <Plus />
        {t('statusPages.page.addComponent')}
      </Button>
    </fieldset>
  )
}
