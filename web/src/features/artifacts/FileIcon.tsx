import {
  File,
  FileChartColumn,
  FileCode,
  FileImage,
  FileSpreadsheet,
  FileText,
  WandSparkles,
  type LucideIcon,
} from 'lucide-react'
import { grammarFor } from '@/ui/markdown/grammars'

export function extensionOf(name: string): string {
  return /\.([^.\s]{1,10})$/.exec(name)?.[1]?.toLowerCase() ?? ''
}

const ICONS: [RegExp, LucideIcon][] = [
  [/^html?$/, FileChartColumn],
  [/^(png|jpe?g|gif|webp|avif|bmp|svg)$/, FileImage],
  [/^(csv|tsv|xlsx?)$/, FileSpreadsheet],
  [/^(md|markdown|txt|log|pdf|docx?)$/, FileText],
  [/^skill$/, WandSparkles],
]

export function FileIcon({ name }: { name: string }) {
  const extension = extensionOf(name)
  const Icon = ICONS.find(([pattern]) => pattern.test(extension))?.[1] ?? (grammarFor(extension) ? FileCode : File)
  return (
    <span className="shrink-0 rounded-lg bg-accent-soft p-2 text-accent">
      <Icon />
    </span>
  )
}
