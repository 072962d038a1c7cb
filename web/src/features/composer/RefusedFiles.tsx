import { useTranslation } from 'react-i18next'
import { useServerInfo } from '@/api/queries'
import { formatBytes } from '@/lib/format'
import { Notice } from '@/ui/Notice'
import { MAX_FOLDER_FILES } from './folders'
import type { Refusal } from './limits'

export function RefusedFiles({ refused }: { refused: Refusal[] }) {
  const { t } = useTranslation()
  const server = useServerInfo()
  const limits = {
    fileLimit: formatBytes(server.max_file_bytes),
    messageLimit: formatBytes(server.max_message_bytes),
    maxFiles: server.max_files,
    maxFolderFiles: MAX_FOLDER_FILES,
  }
  const hasFolder = refused.some((refusal) => 'isFolder' in refusal)
  const title = hasFolder ? t('composer.notAttached') : t('composer.skipped', { count: refused.length })
  return (
    <Notice tone="warning" title={title}>
      <ul className="max-h-36 overflow-y-auto">
        {refused.map((refusal, index) => (
          <li key={index}>
            {'serverSaid' in refusal
              ? refusal.serverSaid
              : t(`composer.refused.${refusal.reason}`, { name: refusal.name, ...limits })}
          </li>
        ))}
      </ul>
    </Notice>
  )
}
