import { t } from 'i18next'
import { call, upload, type BodyOf } from '@/api/client'
import { ApiError, describeError } from '@/api/errors'
import type { FileInfo, PendingMessage } from '@/api/types'
import type { Capsule } from '@/features/references/capsules'
import { folderOf } from './bundles'
import type { Staged } from './limits'

export interface Outgoing {
  text: string
  files: Staged[]
  capsules: Capsule[]
  /** The same for each try at the same message, so that a lost answer doesn't send it twice. */
  clientMessageId: string
  onUploading: (file: Staged | undefined) => void
  /** The server read the file and won't take it, so trying again can't help. */
  onRefused: (file: Staged, reason: string) => void
}

/** A second try doesn't upload again what the first one did. */
const uploads = new WeakMap<Staged, { sessionId: string; info: FileInfo }>()

async function uploadOnce(sessionId: string, staged: Staged): Promise<FileInfo> {
  const earlier = uploads.get(staged)
  if (earlier?.sessionId === sessionId) return earlier.info
  const info = await upload(sessionId, staged.file, folderOf(staged.filename) && staged.filename)
  uploads.set(staged, { sessionId, info })
  return info
}

/** Goes on past a refused file, so that one try finds them all. */
async function uploadAll(sessionId: string, outgoing: Outgoing): Promise<FileInfo[]> {
  const files: FileInfo[] = []
  for (const staged of outgoing.files) {
    outgoing.onUploading(staged)
    try {
      files.push(await uploadOnce(sessionId, staged))
    } catch (error) {
      const reason = describeError(error)
      if (error instanceof ApiError && ['InvalidParameter', 'EntityTooLarge'].includes(error.code))
        outgoing.onRefused(staged, reason)
      else throw new Error(t('composer.uploadFailed', { name: staged.filename, reason }), { cause: error })
    }
  }
  outgoing.onUploading(undefined)
  const count = outgoing.files.length - files.length
  if (count > 0) throw new Error(t('composer.takenOut', { count }))
  return files
}

/** Only a session's first message chooses its `environment`. */
export async function sendMessage(
  sessionId: string,
  outgoing: Outgoing,
  environment?: Pick<BodyOf<'session/message'>, 'environment_kind' | 'environment_id'>,
): Promise<Omit<PendingMessage, 'person_id'>> {
  const { text, clientMessageId: client_msg_id } = outgoing
  const files = await uploadAll(sessionId, outgoing)
  const parts = [
    ...files.map((file) => ({ type: 'file' as const, file })),
    ...outgoing.capsules.map((ref) => ({ type: 'ref' as const, ref })),
  ]
  const { invocation_id } = await call('session/message', {
    ...environment,
    session_id: sessionId,
    client_msg_id,
    // The new chat's page has offered the incident's team, and what was chosen there stands.
    incident_team: false,
    parts: text ? [{ type: 'text', text }, ...parts] : parts,
  })
  const pending = parts.map((part) => ({ text: null, file: null, ref: null, ...part }))
  return { invocation_id, client_msg_id, query: text, parts: pending }
}
