/** Builders of events and frames for the tests. */
import type { Frame, PendingMessage, Schemas, SessionEvent, SessionInfo, SessionPage } from '@/api/types'

let lastId = 0

export function event(turn: string, detail: SessionEvent['detail'], parts: Schemas['Part'][] = []): SessionEvent {
  return {
    event_id: String(++lastId),
    session_id: 'session',
    created_at: lastId,
    partial: false,
    turn_complete: false,
    invocation_id: turn,
    author: '',
    content: { role: 'model', parts },
    usage_metadata: null,
    error_code: '',
    error_message: '',
    status: 'normal',
    detail,
  }
}

export function asked(turn: string, text: string): SessionEvent {
  return event(
    turn,
    {
      kind: 'user_message',
      person_id: 1,
      person_name: 'Owner',
      client_msg_id: '',
      files: [],
      refs: [],
      source: 'person',
      reports: [],
    },
    [{ text }],
  )
}

export function replied(turn: string, ...parts: Schemas['Part'][]): SessionEvent {
  return event(
    turn,
    { kind: 'model_message', model: 'model', builtin: false, cut_off: false, command_reply: false, citations: [] },
    parts,
  )
}

export function toolCall(id: string): Schemas['Part'] {
  return { function_call: { id, name: 'bash', args: { command: 'ls' } } }
}

export function toolResult(turn: string, id: string, response: { output: string } | { error: string }): SessionEvent {
  const status = 'error' in response ? 'error' : 'ok'
  return event(
    turn,
    {
      kind: 'tool_result',
      status,
      duration_ms: 5,
      triage: null,
      files: null,
      todos: null,
      answers: null,
      approval: null,
      images: null,
      chart: null,
      origin: '',
    },
    [{ function_response: { id, name: 'bash', response } }],
  )
}

export const APPROVAL: Schemas['Approval'] = {
  kind: 'command',
  command: 'ls',
  environment_kind: 'byoc',
  environment_id: 'runner',
  environment_name: 'Runner',
  concerns: [],
  patterns: [],
  resource_id: '',
  resource_name: '',
  arguments: '',
  diff: '',
  team_id: 0,
  person_id: 0,
}

export function requested(turn: string, call_id: string, what: Partial<Schemas['QuestionDetail']> = {}): SessionEvent {
  return event(turn, { kind: 'asked', call_id, questions: [], approval: null, authorization: null, number: 1, ...what })
}

export function decided(turn: string, call_id: string, approved: boolean): SessionEvent {
  return event(turn, {
    kind: 'decided',
    call_id,
    approved,
    reason: '',
    patterns: [],
    person_id: 1,
    person_name: 'Owner',
  })
}

export function pending(turn: string, query: string): PendingMessage {
  return { invocation_id: turn, person_id: 1, query, client_msg_id: '', parts: [] }
}

export function frame(type: Frame['type'], turn: string, payload: Frame['payload'] = {}): Frame {
  return { type, created_at: 0, invocation_id: turn, payload }
}

export function stored(carried: SessionEvent): Frame {
  const type = carried.detail.kind === 'user_message' ? 'user' : 'assistant'
  return { ...frame(type, carried.invocation_id), event_id: carried.event_id, event: carried }
}

export function token(turn: string, text: string, thought = false): Frame {
  return frame('assistant_token', turn, { role: 'model', parts: [{ text, thought }] })
}

export function page(
  events: SessionEvent[],
  { running = false, waiting = [] as PendingMessage[], older = '' } = {},
): SessionPage {
  return {
    session: { session_name: 'Checkout errors', is_running: running } as SessionInfo,
    events,
    has_more_older: older !== '',
    search_after_ctx: older,
    pending_messages: waiting,
    tasks: [],
    last_event_id: events.at(-1)?.event_id ?? '',
    feedback: { rating: 'none', reasons: [], comment: '' },
  }
}
