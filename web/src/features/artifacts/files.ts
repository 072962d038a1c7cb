import { queryOptions } from '@tanstack/react-query'
import { call } from '@/api/client'
import type { Schemas } from '@/api/types'
import { toastError } from '@/ui/Toasts'
import type { PreviewTarget } from './preview'

export type SignedFile = Schemas['SignedFile']
export type Artifact = Schemas['ArtifactInfo']

/** The browser may know this server by another address than its public one. */
function onThisServer(link: string): string {
  return new URL(`safari/artifact/stream${new URL(link).search}`, document.baseURI).href
}

async function sign({ fileId, shareToken }: PreviewTarget): Promise<SignedFile> {
  const file = await call('artifact/sign', { file_id: fileId, share_token: shareToken })
  return { ...file, download_url: onThisServer(file.download_url), preview_url: onThisServer(file.preview_url) }
}

/** Links expire, so none is kept for the next opening; and a new one would reload what is being read. */
const WHILE_OPEN = { staleTime: Infinity, gcTime: 0 }

export function signedQuery(target: PreviewTarget) {
  return queryOptions({ queryKey: ['artifact/sign', target.fileId], queryFn: () => sign(target), ...WHILE_OPEN })
}

export function textQuery({ fileId, shareToken }: PreviewTarget) {
  return queryOptions({
    queryKey: ['artifact/text', fileId],
    queryFn: () => call('artifact/text', { file_id: fileId, share_token: shareToken }),
    ...WHILE_OPEN,
  })
}

export function download(target: PreviewTarget): void {
  sign(target).then((file) => {
    const link = document.createElement('a')
    link.href = file.download_url
    link.download = file.name
    link.click()
  }, toastError)
}
