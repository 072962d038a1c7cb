/** Arranges a turn's events for reading: the question, the trail that folds away, and what must stay in view. */
import type { FileInfo, Report, Schemas, SessionEvent } from '@/api/types'
import type { Draft } from './state'

export interface Question {
  text: string
  files: FileInfo[]
  personId: number
  personName: string
}

export interface ToolItem {
  kind: 'tool'
  callId: string
  name: string
  /** Absent if the call is on an older page than its result. */
  args?: Record<string, unknown>
  status: Schemas['ToolResultDetail']['status'] | 'running'
  output?: string
  durationMs: number
}

export interface TextItem {
  kind: 'text'
  text: string
  streaming: boolean
  builtin: boolean
  cutOff: boolean
}

export interface EnvironmentItem {
  kind: 'environment'
  phases: Schemas['EnvironmentDetail'][]
  latest: Schemas['EnvironmentDetail']
}

export type Item =
  | ToolItem
  | TextItem
  | EnvironmentItem
  | { kind: 'thought'; text: string; streaming: boolean }
  | { kind: 'error'; message: string }
  | Schemas['RetryDetail']
  | Schemas['LimitDetail']

export interface Outline {
  question?: Question
  trail: Item[]
  /** Problems, which bear on how far to trust the answer, and so never fold. */
  warnings: Item[]
  answer?: TextItem
  /** The turn's last triage report. */
  report?: Report
  interrupted: boolean
  durationMs: number
}

export function outline(events: SessionEvent[], running: boolean): Outline {
  const result: Outline = {
    trail: [],
    warnings: [],
    interrupted: false,
    durationMs: (events.at(-1)?.created_at ?? 0) - (events[0]?.created_at ?? 0),
  }
  for (const event of events) addEvent(result, event)
  if (!running) {
    for (const item of result.trail) {
      if (item.kind === 'tool' && item.status === 'running')
        item.status = result.interrupted ? 'interrupted' : 'unknown'
    }
  }
  return result
}

export function withDraft(settled: Outline, draft: Draft | null): Outline {
  if (!draft) return settled
  const result = { ...settled, trail: [...settled.trail] }
  demoteAnswer(result)
  if (draft.thought.trim()) result.trail.push({ kind: 'thought', text: draft.thought, streaming: !draft.text })
  if (draft.text.trim())
    result.answer = { kind: 'text', text: draft.text, streaming: true, builtin: false, cutOff: false }
  return result
}

function addEvent(result: Outline, event: SessionEvent): void {
  const { detail } = event
  switch (detail.kind) {
    case 'user_message':
      result.question = {
        text: textOf(event, false),
        files: detail.files,
        personId: detail.person_id,
        personName: detail.person_name,
      }
      return
    case 'model_message':
      return addModelMessage(result, event, detail)
    case 'tool_result':
      return addToolResult(result, event, detail)
    case 'environment':
      return addEnvironmentPhase(result, detail)
    case 'model_retry':
      result.trail.push(detail)
      return
    case 'limit':
      result.warnings.push(detail)
      return
    case 'error':
      result.warnings.push({ kind: 'error', message: event.error_message })
      return
    case 'interrupted':
      result.interrupted = true
      return
    case 'asked':
    case 'compacting':
    case 'compacted':
    case 'forked':
      return
    default:
      // A new kind fails the type check here. A page that is older than its server skips it.
      detail satisfies never
  }
}

function textOf(event: SessionEvent, thought: boolean): string {
  const parts = event.content?.parts ?? []
  return parts.flatMap((part) => (part.text && Boolean(part.thought) === thought ? [part.text] : [])).join('\n\n')
}

/** Text that more work follows was a remark on the way, not the answer. */
function demoteAnswer(result: Outline): void {
  if (result.answer) result.trail.push(result.answer)
  result.answer = undefined
}

function addModelMessage(result: Outline, event: SessionEvent, detail: Schemas['ModelDetail']): void {
  demoteAnswer(result)
  const thought = textOf(event, true)
  if (thought.trim()) result.trail.push({ kind: 'thought', text: thought, streaming: false })
  const text = textOf(event, false)
  if (text.trim())
    result.answer = { kind: 'text', text, streaming: false, builtin: detail.builtin, cutOff: detail.cut_off }
  for (const { function_call: call } of event.content?.parts ?? []) {
    if (!call) continue
    demoteAnswer(result)
    result.trail.push({
      kind: 'tool',
      callId: call.id,
      name: call.name,
      args: call.args,
      status: 'running',
      durationMs: 0,
    })
  }
}

function addToolResult(result: Outline, event: SessionEvent, detail: Schemas['ToolResultDetail']): void {
  if (detail.triage) result.report = detail.triage
  for (const { function_response: reply } of event.content?.parts ?? []) {
    if (!reply) continue
    const output = reply.response.output ?? reply.response.error ?? reply.response
    const outcome = {
      status: detail.status,
      durationMs: detail.duration_ms,
      output: typeof output === 'string' ? output : JSON.stringify(output, null, 2),
    }
    const call = result.trail.findLast((item) => item.kind === 'tool' && item.callId === reply.id)
    if (call) Object.assign(call, outcome)
    else result.trail.push({ kind: 'tool', callId: reply.id, name: reply.name, ...outcome })
  }
}

function addEnvironmentPhase(result: Outline, phase: Schemas['EnvironmentDetail']): void {
  let card = result.trail.findLast((item) => item.kind === 'environment')
  if (!card || card.latest.phase === 'ready') {
    card = { kind: 'environment', phases: [], latest: phase }
    // It starts for a call, and reads better before the calls that wait for it.
    const waiting = result.trail.findIndex((item) => item.kind === 'tool' && item.status === 'running')
    result.trail.splice(waiting < 0 ? result.trail.length : waiting, 0, card)
  }
  card.phases.push(phase)
  card.latest = phase
  if (phase.phase === 'failed') {
    result.trail.splice(result.trail.indexOf(card), 1)
    result.warnings.push(card)
  }
}
