import { createPatch } from 'diff'
import { diff3Merge } from 'node-diff3'

const [MINE, BETWEEN, THEIRS] = ['<<<<<<< mine', '=======', '>>>>>>> theirs']
const MAX_COMPARED_CHANGES = 2000

/** Where both changed the same lines, both versions are kept between markers. */
export function merge(base: string, mine: string, theirs: string): string {
  return diff3Merge(mine.split('\n'), base.split('\n'), theirs.split('\n'))
    .flatMap(({ ok = [], conflict }) => (conflict ? [MINE, ...conflict.a, BETWEEN, ...conflict.b, THEIRS] : ok))
    .join('\n')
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
