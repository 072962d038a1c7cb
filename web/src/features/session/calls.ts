/** Sorts tool calls by what they did. */
import type { ToolItem } from './outline'

/** In the order that a summary names them. */
const CATEGORIES = ['command', 'background', 'monitor', 'read', 'search', 'edit', 'other', 'failed'] as const
type Category = (typeof CATEGORIES)[number]

const BY_TOOL = new Map<string, Category>([
  ['bash', 'command'],
  ['monitor', 'monitor'],
  ['read', 'read'],
  ['grep', 'search'],
  ['glob', 'search'],
  ['write', 'edit'],
  ['edit', 'edit'],
])

function categoryOf({ name, args, status }: ToolItem): Category {
  if (status === 'error') return 'failed'
  return name === 'bash' && args?.run_in_background ? 'background' : (BY_TOOL.get(name) ?? 'other')
}

export function countByCategory(calls: ToolItem[]): { category: Category; count: number }[] {
  const all = calls.map(categoryOf)
  const counts = CATEGORIES.map((category) => ({ category, count: all.filter((each) => each === category).length }))
  return counts.filter(({ count }) => count > 0)
}

export function mayStartTask({ name, args }: ToolItem): boolean {
  return (
    name === 'agent_dispatch' || name === 'monitor' || (name === 'bash' && (!args || Boolean(args.run_in_background)))
  )
}
