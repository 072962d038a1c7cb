/** One attachment: a file alone, or the files of one folder. */
export interface Bundle<Item> {
  name: string
  isFolder: boolean
  size: number
  items: Item[]
}

/** A file from a folder is named by its path, which begins with the folder's name. */
export function folderOf(filename: string): string {
  return filename.slice(0, Math.max(0, filename.indexOf('/')))
}

export function bundles<Item extends { filename: string; size: number }>(items: readonly Item[]): Bundle<Item>[] {
  const all: Bundle<Item>[] = []
  for (const item of items) {
    const folder = folderOf(item.filename)
    let bundle = all.find(({ name, isFolder }) => isFolder && name === folder)
    if (!bundle) all.push((bundle = { name: folder || item.filename, isFolder: folder !== '', size: 0, items: [] }))
    bundle.items.push(item)
    bundle.size += item.size
  }
  return all
}
