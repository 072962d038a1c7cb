import { bundles, folderOf } from './bundles'
import { MAX_FOLDER_FILES, type Offer, type OfferedFolder } from './folders'
import { formatProblem, type FormatProblem } from './formats'

export interface Limits {
  max_file_bytes: number
  max_message_bytes: number
  max_files: number
}

export interface Staged {
  file: File
  /** With its folders, if it came in one. */
  filename: string
  size: number
}

type Reason =
  FormatProblem | 'empty' | 'fileTooLarge' | 'messageTooLarge' | 'tooMany' | 'folderTooLarge' | 'emptyFolder'

export type Refusal = { name: string; reason: Reason; isFolder?: boolean } | { name: string; serverSaid: string }

/** Gives each file that fits in the message beside the staged ones, and says why the others don't. */
export async function admit(staged: Staged[], offers: Offer[], limits: Limits) {
  const all = [...staged]
  const refused: Refusal[] = []

  async function take(filename: string, file: File | undefined) {
    const reason = file ? (sizeProblem(file, all, limits) ?? (await formatProblem(file))) : 'unreadable'
    if (reason) refused.push({ name: filename, reason })
    else if (file) all.push({ file, filename, size: file.size })
  }

  for (const offer of offers) {
    if (isStaged(offer, all)) continue
    const full = bundles(all).length >= limits.max_files ? 'tooMany' : undefined
    if (offer instanceof File) {
      if (full) refused.push({ name: offer.name, reason: full })
      else await take(offer.name, offer)
      continue
    }
    const reason = folderProblem(offer) ?? full
    if (reason) {
      refused.push({ name: offer.name, reason, isFolder: true })
      continue
    }
    const name = freeName(offer.name, all)
    const entries = offer.entries.toSorted((one, other) => (one.path < other.path ? -1 : 1))
    for (const { path, file } of entries) await take(`${name}/${path}`, file)
  }
  return { added: all.slice(staged.length), refused }
}

function isStaged(offer: Offer, staged: Staged[]): boolean {
  const has = (filename: string, file?: File) =>
    staged.some(
      (other) =>
        other.filename === filename && other.size === file?.size && other.file.lastModified === file.lastModified,
    )
  if (offer instanceof File) return has(offer.name, offer)
  return offer.entries.length > 0 && offer.entries.every(({ path, file }) => has(`${offer.name}/${path}`, file))
}

/** Two hosts' folders may both be called "logs". */
function freeName(name: string, staged: Staged[]): string {
  const taken = new Set(staged.map(({ filename }) => folderOf(filename)))
  let free = name
  for (let number = 2; taken.has(free); number++) free = `${name} (${number})`
  return free
}

function folderProblem({ entries }: OfferedFolder): Reason | undefined {
  if (entries.length === 0) return 'emptyFolder'
  return entries.length > MAX_FOLDER_FILES ? 'folderTooLarge' : undefined
}

function sizeProblem(file: File, staged: Staged[], limits: Limits): Reason | undefined {
  if (file.size === 0) return 'empty'
  if (file.size > limits.max_file_bytes) return 'fileTooLarge'
  const total = staged.reduce((sum, other) => sum + other.size, file.size)
  return total > limits.max_message_bytes ? 'messageTooLarge' : undefined
}
