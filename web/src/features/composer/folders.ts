export const MAX_FOLDER_FILES = 50

export interface OfferedFolder {
  name: string
  /** By path inside the folder. One that the browser couldn't open has no file. */
  entries: { path: string; file?: File }[]
  /** The hidden files and folders that were passed over. */
  ignored?: Set<string>
}

export type Offer = File | OfferedFolder

function isIgnored(name: string): boolean {
  return name.startsWith('.') || name === 'node_modules'
}

/** The folder picker gives a flat list. The chosen folder's own name is never a reason to ignore it. */
export function pickedFolders(files: File[]): OfferedFolder[] {
  const folders = new Map<string, OfferedFolder>()
  for (const file of files) {
    const [name = '', ...steps] = file.webkitRelativePath.split('/')
    const folder = folders.get(name) ?? { name, entries: [], ignored: new Set() }
    folders.set(name, folder)
    const hidden = steps.findIndex(isIgnored)
    if (hidden < 0) folder.entries.push({ path: steps.join('/'), file })
    else folder.ignored?.add(steps.slice(0, hidden + 1).join('/'))
  }
  return [...folders.values()]
}

/** Stops one file past the limit, so that a home folder dropped by mistake is refused at once. */
export async function droppedFolder(root: FileSystemDirectoryEntry, limit: number): Promise<OfferedFolder> {
  const entries: OfferedFolder['entries'] = []
  const ignored = new Set<string>()

  async function walk(folder: FileSystemDirectoryEntry, prefix: string) {
    for await (const entry of children(folder)) {
      if (entries.length > limit) return
      const path = prefix + entry.name
      try {
        if (isIgnored(entry.name)) ignored.add(path)
        else if (entry.isDirectory) await walk(entry as FileSystemDirectoryEntry, `${path}/`)
        else entries.push({ path, file: await fileOf(entry as FileSystemFileEntry) })
      } catch {
        entries.push({ path })
      }
    }
  }

  await walk(root, '').catch(() => entries.push({ path: '' }))
  return { name: root.name, entries, ignored }
}

/** A reader gives a batch at a time, and an empty one at the end. */
async function* children(folder: FileSystemDirectoryEntry): AsyncGenerator<FileSystemEntry> {
  const reader = folder.createReader()
  const nextBatch = () => new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject))
  for (let batch = await nextBatch(); batch.length > 0; batch = await nextBatch()) yield* batch
}

function fileOf(entry: FileSystemFileEntry): Promise<File> {
  return new Promise((resolve, reject) => entry.file(resolve, reject))
}
