/** Places the console's own elements inside Markdown that someone else wrote. */
import { createContext, use, type ReactNode } from 'react'
import type { ExtraProps } from 'streamdown/core'
import { randomId } from '@/lib/randomId'

type Element = NonNullable<ExtraProps['node']>
type Node = Element['children'][number]

/** New on every load, so that no text can hold a mark of its own making. */
const SECRET = randomId()
const MARK = new RegExp(`⟦${SECRET}(\\d+)⟧`)

/** Its ends are punctuation, so that emphasis beside it still closes. */
export function slotMark(index: number): string {
  return `⟦${SECRET}${index}⟧`
}

/** The text, with each mark as its index. */
export function splitAtSlots(text: string): (string | number)[] {
  return text.split(MARK).map((piece, place) => (place % 2 ? Number(piece) : piece))
}

export const Slots = createContext<ReactNode[] | undefined>(undefined)

export function Slot({ index }: { index: number }) {
  return use(Slots)?.[index]
}

export function rehypeSlots() {
  return (root: Pick<Element, 'children'>) => {
    root.children = root.children.flatMap(withSlots)
  }
}

function withSlots(node: Node): Node[] {
  if (node.type === 'text') return splitAtSlots(node.value).map(toNode)
  if (node.type !== 'element') return [node]
  const { alt } = node.properties
  if (typeof alt === 'string') node.properties.alt = alt.replace(new RegExp(MARK, 'g'), '')
  node.children = node.children.flatMap(withSlots)
  // Otherwise the text would decide where a click on the slot leads.
  return node.tagName === 'a' && holdsSlot(node) ? node.children : [node]
}

function toNode(piece: string | number): Node {
  if (typeof piece === 'string') return { type: 'text', value: piece }
  return { type: 'element', tagName: 'slot', properties: { index: piece }, children: [] }
}

function holdsSlot(node: Node): boolean {
  return node.type === 'element' && (node.tagName === 'slot' || node.children.some(holdsSlot))
}
