import { t } from 'i18next'
import { call, upload } from '@/api/client'
import { describeError } from '@/api/errors'
import type { FileInfo, PendingMessage } from '@/api/types'

export interface Outgoing {
  text: string
  files: File[]
  /** The same for each try at the same message, so that a lost answer doesn't send it twice. */
  clientMessageId: string
  onUploading: (file: File | undefined) => void
}

/** A second try doesn't upload again what the first one did. */
const uploads = new WeakMap<File, { sessionId: string; info: FileInfo }>()

async function uploadOnce(sessionId: string, file: File): Promise<FileInfo> {
  const earlier = uploads.get(file)
  if (earlier?.sessionId === sessionId) return earlier.info
  const info = await upload(sessionId, file).catch((error: unknown) => {
    throw new Error(t('composer.uploadFailed', { name: file.name, reason: describeError(error) }))
  })
  uploads.set(file, { sessionId, info })
  return info
}

export async function sendMessage(sessionId: string, outgoing: Outgoing): Promise<Omit<PendingMessage, 'person_id'>> {
  const { text, clientMessageId: client_msg_id } = outgoing
  const files: FileInfo[] = []
  for (const file of outgoing.files) {
    outgoing.onUploading(file)
    files.push(await uploadOnce(sessionId, file))
  }
  outgoing.onUploading(undefined)

  const fileParts = files.map((file) => ({ type: 'file' as const, file }))
  const { invocation_id } = await call('session/message', {
    session_id: sessionId,
    client_msg_id,
    parts: text ? [{ type: 'text', text }, ...fileParts] : fileParts,
  })
  return { invocation_id, client_msg_id, query: text, parts: fileParts.map((part) => ({ ...part, text: null })) }
}
