import type { Task } from '@/api/types'
import { splitAtCitations } from '@/features/session/citations/pieces'
import { plainOutput } from '@/lib/terminal'

const LONGEST = 200

function linesOf(text: string): string[] {
  return text.split('\n').flatMap((line) => line.trim() || [])
}

/** One line of what a task gave. A subagent's Markdown loses its marks, and output stays as it is. */
export function gistOf({ kind, status }: Pick<Task, 'kind' | 'status'>, text: string): string {
  // How a command ended is in its last line.
  if (kind !== 'agent')
    return (
      linesOf(plainOutput(text))
        .at(status === 'running' ? 0 : -1)
        ?.slice(0, LONGEST) ?? ''
    )
  const words = splitAtCitations(text, undefined).filter((piece) => typeof piece === 'string')
  const lines = linesOf(words.map((piece) => piece.replace(/ $/, '')).join(''))
  // A heading such as "Summary" says nothing by itself.
  const line = lines.find((each) => !/^(#+ |```)/.test(each)) ?? lines[0] ?? ''
  return withoutMarks(line).slice(0, LONGEST)
}

/** A line of Markdown as plain words. The stars of a glob stay. */
export function withoutMarks(line: string): string {
  return line.replace(/^(?:#+|[-*>]) |\*\*(?!\/)(.+?)\*\*|`/g, '$1')
}
