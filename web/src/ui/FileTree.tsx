import { ChevronRight, FileText } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { classes } from '@/lib/classes'

interface Props {
  paths: string[]
  selected?: string
  onSelect: (path: string) => void
  /** A file at the top level that comes before all else. */
  first?: string
  /** What follows a file's name. */
  mark?: (path: string) => ReactNode
}

const ROW =
  'flex h-7 w-full items-center gap-1.5 rounded-md px-2 text-left text-sm -outline-offset-2 pointer-coarse:h-10'

const byName = new Intl.Collator(undefined, { numeric: true }).compare

export function FileTree(props: Props) {
  return <Entries {...props} prefix="" />
}

function Entries(props: Props & { prefix: string }) {
  const { paths, prefix, selected, first } = props
  const inside = paths.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length))
  // A folder's name keeps its slash.
  const names = [...new Set(inside.map((path) => path.replace(/\/.*/s, '/')))]
  const rank = (name: string) => (prefix + name === first ? 0 : name.endsWith('/') ? 1 : 2)
  return (
    <ul className={prefix ? 'ml-[15px] border-l pl-1' : undefined}>
      {names
        .toSorted((a, b) => rank(a) - rank(b) || byName(a, b))
        .map((name) => {
          const path = prefix + name
          if (name.endsWith('/')) return <Folder key={name} {...props} prefix={path} name={name.slice(0, -1)} />
          return (
            <li key={name}>
              <button
                type="button"
                title={path}
                aria-current={path === selected || undefined}
                className={classes(ROW, path === selected ? 'bg-accent-soft text-accent' : 'hover:bg-hover')}
                onClick={() => props.onSelect(path)}
              >
                <FileText className="size-3.5 opacity-70" />
                <span className="min-w-0 flex-1 truncate">{name}</span>
                {props.mark?.(path)}
              </button>
            </li>
          )
        })}
    </ul>
  )
}

function Folder({ name, ...props }: Props & { prefix: string; name: string }) {
  // It opens again when another of its files is selected.
  const [closedAt, setClosedAt] = useState<{ selected?: string }>()
  const open = !closedAt || (closedAt.selected !== props.selected && !!props.selected?.startsWith(props.prefix))
  return (
    <li>
      <button
        type="button"
        title={props.prefix}
        aria-expanded={open}
        className={classes(ROW, 'text-muted hover:bg-hover')}
        onClick={() => setClosedAt(open ? { selected: props.selected } : undefined)}
      >
        <ChevronRight className={classes('size-3.5 transition-transform', open && 'rotate-90')} />
        <span className="truncate">{name}</span>
      </button>
      {open && <Entries {...props} />}
    </li>
  )
}
