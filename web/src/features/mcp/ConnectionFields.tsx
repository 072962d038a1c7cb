import { useTranslation } from 'react-i18next'
import { VariablesField } from '@/features/environments/VariablesField'
import { CodeField, VERBATIM } from '@/ui/CodeField'
import { SelectField, TextField } from '@/ui/Field'
import { Notice } from '@/ui/Notice'
import type { useFieldProblems } from '@/ui/useFieldProblems'
import { placeholdersIn, type Draft } from './draft'
import type { Transport } from './servers'

export const CONNECTION_FIELDS = ['url', 'headers', 'command', 'args', 'env'] as const
const TRANSPORTS: Transport[] = ['streamable-http', 'sse', 'stdio']

export function ConnectionFields(props: {
  draft: Draft
  onChange: (changed: Partial<Draft>) => void
  problems: ReturnType<typeof useFieldProblems<(typeof CONNECTION_FIELDS)[number]>>
  moved: boolean
  readOnly: boolean
}) {
  const { t } = useTranslation()
  const { draft, onChange, problems, moved, readOnly } = props
  const pairs = draft.transport === 'stdio' ? 'env' : 'headers'
  const placeholders = placeholdersIn(draft)

  function changeTransport(transport: Transport) {
    const { endpoint } = draft
    const losesOAuth = transport === 'stdio' && endpoint.auth_mode === 'per_user_oauth'
    onChange({ transport, endpoint: losesOAuth ? { ...endpoint, auth_mode: 'shared' } : endpoint })
  }

  return (
    <>
      <SelectField
        label={t('mcp.transport')}
        options={TRANSPORTS.map((value) => ({ value, label: t(`mcp.transportChoices.${value}`) }))}
        value={draft.transport}
        onChange={changeTransport}
      />
      {draft.transport === 'stdio' ? (
        <>
          {problems.at(
            'command',
            <TextField
              label={t('mcp.command')}
              hint={t('mcp.commandHint')}
              required
              placeholder="npx"
              value={draft.command}
              onChange={({ target }) => onChange({ command: target.value })}
              {...VERBATIM}
            />,
          )}
          {problems.at(
            'args',
            <CodeField
              label={t('mcp.args')}
              hint={t('mcp.argsHint')}
              example={'-y\n@example/mcp-server'}
              value={draft.args}
              onChange={({ target }) => onChange({ args: target.value })}
            />,
          )}
        </>
      ) : (
        problems.at(
          'url',
          <TextField
            label={t('mcp.url')}
            type="url"
            required
            maxLength={2000}
            placeholder={`https://mcp.example.com/${draft.transport === 'sse' ? 'sse' : 'mcp'}`}
            value={draft.url}
            onChange={({ target }) => onChange({ url: target.value })}
            {...VERBATIM}
          />,
        )
      )}
      {moved && draft[pairs].some(({ saved }) => saved) && <Notice tone="warning">{t('credentials.moved')}</Notice>}
      {problems.at(
        pairs,
        <VariablesField
          wording={`mcp.${pairs}`}
          allSecret
          savedAs={moved ? t('credentials.enterAgain') : undefined}
          value={draft[pairs]}
          onChange={(drafts) => {
            onChange({ [pairs]: drafts })
            problems.clear(pairs)
          }}
          readOnly={readOnly}
        />,
      )}
      {placeholders.length > 0 && !readOnly && (
        <Notice tone="warning">{t('mcp.placeholders', { words: placeholders.join(', ') })}</Notice>
      )}
    </>
  )
}
