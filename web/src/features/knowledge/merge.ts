import { createPatch } from 'diff'
import { diff3Merge } from 'node-diff3'

const [MINE, BETWEEN, THEIRS] = ['<<<<<<< mine', '=======', '>>>>>>> theirs']
const MAX_COMPARED_CHANGES = 2000

/** Where both changed the same lines, both versions are kept between markers. */
export function merge(base: string, mine: string, theirs: string): string {
  const [o = [], a = [], b = []] = [base, mine, theirs].map((text) => text.split('\n'))
  // The library slows down on repeated lines, such as blank ones, so it is given only the part that differs.
  const shortest = Math.min(o.length, a.length, b.length)
  const agree = (at: number) => o.at(at) === a.at(at) && o.at(at) === b.at(at)
  let [head, tail] = [0, 0]
  while (head < shortest && agree(head)) head++
  while (head + tail < shortest && agree(-1 - tail)) tail++
  const middle = (lines: string[]) => lines.slice(head, lines.length - tail)
  const merged = diff3Merge(middle(a), middle(o), middle(b)).flatMap(({ ok = [], conflict }) =>
    conflict ? [MINE, ...conflict.a, BETWEEN, ...conflict.b, THEIRS] : ok,
  )
  return [...o.slice(0, head), ...merged, ...o.slice(o.length - tail)].join('\n')
}

export function hasMarkers(text: string): boolean {
  return text.split('\n').some((line) => line === MINE || line === THEIRS)
}

export function unifiedDiff(before: string, after: string): string {
  const [from = '', to = ''] = [before, after].map((text) => (!text || text.endsWith('\n') ? text : `${text}\n`))
  if (from === to) return ''
  const whole = (sign: string, text: string) => text.replace(/[^\n]*\n/g, `${sign}$&`)
  const options = { context: 3, maxEditLength: MAX_COMPARED_CHANGES }
  return createPatch('', from, to, '', '', options) ?? whole('-', from) + whole('+', to)
}
