import { t } from 'i18next'
import { exportSession } from '@/api/client'
import { saveBlob } from '@/lib/saveBlob'

/** Far more than a closing error line takes. */
const TAIL_BYTES = 4096

export async function downloadExport(session_id: string): Promise<void> {
  const lines = await exportSession({ session_id, include_subagents: true })
  saveBlob(lines, `${session_id}.ndjson`)
  // Once it has begun, an export can report a failure only in its last line.
  const tail = await lines.slice(-TAIL_BYTES).text()
  if (/\n\{"type": ?"error".*\n$/.test(tail)) throw new Error(t('session.exportIncomplete'))
}
