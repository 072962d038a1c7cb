export interface Limits {
  max_file_bytes: number
  max_message_bytes: number
  max_files: number
}

export interface Refusal {
  name: string
  reason: 'empty' | 'fileTooLarge' | 'messageTooLarge' | 'tooMany' | 'folder'
}

/** Adds each file that fits in the message, and says why the others don't. */
export function admitFiles(staged: File[], offered: File[], limits: Limits): { files: File[]; refused: Refusal[] } {
  const files = [...staged]
  const refused: Refusal[] = []
  for (const file of offered) {
    if (files.some((other) => isSameFile(file, other))) continue
    const reason = whyRefused(file, files, limits)
    if (reason) refused.push({ name: file.name, reason })
    else files.push(file)
  }
  return { files, refused }
}

function isSameFile(one: File, other: File): boolean {
  return one.name === other.name && one.size === other.size && one.lastModified === other.lastModified
}

function whyRefused(file: File, staged: File[], limits: Limits): Refusal['reason'] | undefined {
  if (file.size === 0) return 'empty'
  if (file.size > limits.max_file_bytes) return 'fileTooLarge'
  if (staged.length >= limits.max_files) return 'tooMany'
  if (staged.reduce((total, other) => total + other.size, file.size) > limits.max_message_bytes)
    return 'messageTooLarge'
  return undefined
}
