import { t } from 'i18next'
import { exportSession } from '@/api/client'

/** Far more than a closing error line takes. */
const TAIL_BYTES = 4096
/** Safari reads the address some time after the click. */
const KEEP_ADDRESS_MS = 60_000

export async function downloadExport(session_id: string): Promise<void> {
  const lines = await exportSession({ session_id, include_subagents: true })
  const link = document.createElement('a')
  link.href = URL.createObjectURL(lines)
  link.download = `${session_id}.ndjson`
  link.click()
  setTimeout(() => URL.revokeObjectURL(link.href), KEEP_ADDRESS_MS)
  // Once it has begun, an export can report a failure only in its last line.
  const tail = await lines.slice(-TAIL_BYTES).text()
  if (/\n\{"type": ?"error".*\n$/.test(tail)) throw new Error(t('session.exportIncomplete'))
}
