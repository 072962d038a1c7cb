import type { Schemas } from '@/api/types'
import { randomId } from '@/lib/randomId'

type Variable = Schemas['VariableInfo']

export const MASK = '****'

export interface VariableDraft extends Variable {
  key: string
  /** The server holds a secret value for it, which a blank one keeps. */
  saved: boolean
}

export function draftOf(variable: Variable = { name: '', value: '', secret: true }): VariableDraft {
  const saved = variable.secret && variable.value === MASK
  return { ...variable, value: saved ? '' : variable.value, key: randomId(), saved }
}

/** Given the mask, the server refuses a secret that was renamed or made plain, where a blank would erase it. */
export function variablesOf(drafts: VariableDraft[]): Variable[] {
  return drafts
    .map(({ name, value, secret, saved }) => ({ name, value: value || (saved ? MASK : ''), secret }))
    .filter(({ name, value }) => name.trim() || value)
}

export function pairsOf(values: Record<string, string> = {}): VariableDraft[] {
  return Object.entries(values).map(([name, value]) => draftOf({ name, value, secret: true }))
}

export function valuesOf(pairs: VariableDraft[]): Record<string, string> {
  return Object.fromEntries(variablesOf(pairs).map(({ name, value }) => [name.trim(), value]))
}
