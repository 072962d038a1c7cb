// The server decides (documents/formats.py). This only spares an upload that it would refuse.
const IMAGE = /\.(png|jpe?g|gif|webp|bmp|tiff?)$/i
const DOCUMENT = /\.(pdf|docx|xlsx|xlsm|pptx)$/i
const TEXT = /\.(log|out|txt|md|markdown|csv|tsv|json|jsonl|ndjson|html?)([._-]\d[\d._-]*)?$|(?<!\.tar)\.gz$/i
const OLD_OFFICE = /\.(doc|xls|ppt)$/i
const KNOWN_BINARY = /\.(zip|gz|tgz|tar|7z|rar|bz2|xz|zst|jar|exe|dll|so|dmg|mp[34]|mov|avi|webm|wav|heic|avif|ico)$/i

export type FormatProblem = 'oldOffice' | 'unsupported' | 'notText' | 'unreadable'

export function isImage(filename: string): boolean {
  return IMAGE.test(filename)
}

/** A file of any other kind than the listed ones has to be UTF-8 from end to end. */
export async function formatProblem(file: File): Promise<FormatProblem | undefined> {
  if ([IMAGE, DOCUMENT, TEXT].some((listed) => listed.test(file.name))) return undefined
  const content = await file.arrayBuffer().catch(() => undefined)
  if (!content) return 'unreadable'
  try {
    new TextDecoder('utf-8', { fatal: true }).decode(content)
    return undefined
  } catch {
    if (OLD_OFFICE.test(file.name)) return 'oldOffice'
    return KNOWN_BINARY.test(file.name) ? 'unsupported' : 'notText'
  }
}
