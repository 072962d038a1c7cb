import type { Offer, OfferedFolder } from '@/features/composer/folders'
import { DUTY, MAX_FILES, MAX_PACK_BYTES, sizeLimit, spelled, type PackFile } from './packs'
import { referencedPaths } from './references'

/** Far more than a pack holds, since a folder of runbooks may be mostly pictures. */
export const MAX_OFFERED_FILES = 1000

/** The server judges the rest by their content. */
const BINARY = /\.(png|jpe?g|gif|webp|ico|bmp|heic|pdf|docx?|xlsx?|pptx?|zip|t?gz|tar|7z|mp[34]|mov|exe|so|pyc|db)$/i

export type SkipReason = 'hidden' | 'binary' | 'unreadable' | 'tooLarge' | 'noRoom' | 'twice'

export interface Plan {
  /** `version` is that of the file that it replaces, or 0. */
  uploads: { path: string; file: File; version: number }[]
  skipped: { path: string; reason: SkipReason }[]
}

export function isFolder(offer: Offer): offer is OfferedFolder {
  return 'entries' in offer
}

function placed(offers: Offer[], keepNames: boolean): { path: string; file?: File; hidden?: boolean }[] {
  return offers.flatMap((offer) => {
    if (!isFolder(offer)) return [{ path: spelled(offer.name), file: offer, hidden: offer.name.startsWith('.') }]
    const at = (path: string) => spelled(keepNames ? `${offer.name}/${path}` : path)
    return [
      ...offer.entries.map(({ path, file }) => ({ path: at(path), file })),
      ...[...(offer.ignored ?? [])].map((path) => ({ path: at(path), hidden: true })),
    ]
  })
}

export function planUpload(offers: Offer[], keepNames: boolean, files: PackFile[]): Plan {
  const plan: Plan = { uploads: [], skipped: [] }
  const sizes = new Map(files.map((file) => [file.rel_path, file.size_bytes]))

  function problem(path: string, { size }: File): SkipReason | undefined {
    if (BINARY.test(path)) return 'binary'
    if (size > sizeLimit(path)) return 'tooLarge'
    if (plan.uploads.some((upload) => upload.path === path)) return 'twice'
    const after = [...new Map(sizes).set(path, size).values()]
    return after.length > MAX_FILES || after.reduce((sum, each) => sum + each) > MAX_PACK_BYTES ? 'noRoom' : undefined
  }

  const entries = placed(offers, keepNames).toSorted(
    (a, b) => Number(b.path === DUTY) - Number(a.path === DUTY) || a.path.localeCompare(b.path),
  )
  for (const { path, file, hidden } of entries) {
    const reason = hidden ? 'hidden' : file && problem(path, file)
    if (reason || !file) plan.skipped.push({ path, reason: reason ?? 'unreadable' })
    else {
      sizes.set(path, file.size)
      plan.uploads.push({ path, file, version: files.find((each) => each.rel_path === path)?.version ?? 0 })
    }
  }
  return plan
}

/** A folder keeps its name, unless DUTY.md and the references fit better without it. */
export async function shouldKeepNames(offers: Offer[], files: PackFile[]): Promise<boolean> {
  if (offers.some((offer) => isFolder(offer) && offer.name.startsWith('.'))) return false
  const [kept, bare] = [planUpload(offers, true, files), planUpload(offers, false, files)]
  const texts = await Promise.all(kept.uploads.map(({ file }) => file.text().catch(() => '')))
  const wanted = new Set([DUTY, ...files.flatMap((file) => file.references), ...texts.flatMap(referencedPaths)])
  const fit = ({ uploads }: Plan) => uploads.filter(({ path }) => wanted.has(path)).length
  // One shared name, such as README.md, is chance. All of them are the same folder again.
  const isRepeat = bare.uploads.length > 1 && bare.uploads.every(({ version }) => version)
  return fit(kept) === fit(bare) ? !isRepeat : fit(kept) > fit(bare)
}
