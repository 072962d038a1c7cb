import type { ToolItem } from '@/features/session/outline'

export default function DraftCard({ tool }: { tool: ToolItem }) {
  return <p>{tool.output}</p>
}
