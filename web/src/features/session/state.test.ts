import { expect, test } from 'vitest'
import type { Frame } from '@/api/types'
import { activeInvocation, fromSnapshot, reduce, splitPending, type SessionState } from './state'
import { asked, frame, page, pending, replied, stored, token, toolCall, toolResult } from './testEvents'

const after = (state: SessionState, ...frames: Frame[]) => reduce(state, { type: 'frames', frames })
const enqueued = (turn: string, query: string) => frame('user_message_enqueued', turn, pending(turn, query))
const idle = fromSnapshot(page([]))
const running = after(idle, enqueued('a', 'why?'), stored(asked('a', 'why?')))

test('a snapshot cut anywhere, plus the frames after it, equals a fresh load', () => {
  const events = [
    asked('a', 'why?'),
    replied('a', toolCall('1')),
    toolResult('a', '1', { output: 'app.log' }),
    { ...replied('a', { text: 'The disk.' }), turn_complete: true },
    asked('b', 'sure?'),
    { ...replied('b', { text: 'Yes.' }), turn_complete: true },
  ]
  const { info: _, ...fresh } = fromSnapshot(page(events))
  for (let cut = 0; cut < events.length; cut++) {
    const frames = events
      .slice(cut)
      .flatMap((event) => [
        stored(event),
        ...(event.turn_complete ? [frame('turn_complete', event.invocation_id)] : []),
      ])
    expect(after(fromSnapshot(page(events.slice(0, cut), { running: true })), ...frames)).toMatchObject(fresh)
  }
})

test('tokens build the draft, and the stored reply replaces it', () => {
  const writing = after(running, token('a', 'Hm', true), token('a', 'The '), token('a', 'disk'))
  expect(writing.draft).toMatchObject({ thought: 'Hm', text: 'The disk' })
  expect(after(writing, stored(replied('a', { text: 'The disk' }))).draft).toBeNull()
  expect(after(writing, frame('assistant_reset', 'a')).draft).toBeNull()
})

test('after a reconnection the draft stays in view until it is sent again, and never doubles', () => {
  const reconnected = reduce(after(running, token('a', 'one two')), { type: 'connected' })
  expect(reconnected.draft?.text).toBe('one two')
  expect(after(reconnected, token('a', 'one two three'), token('a', ' four')).draft?.text).toBe('one two three four')
  expect(after(reconnected, stored(toolResult('a', '1', { output: '' }))).draft).toBeNull()
})

test('a message to an idle session is never shown as queued', () => {
  const waiting = after(idle, enqueued('a', 'why?'))
  expect(splitPending(waiting)).toEqual({ starting: pending('a', 'why?'), queued: [] })
  expect(activeInvocation(waiting)).toBe('a')
  const claimed = fromSnapshot(page([], { running: true, waiting: [pending('a', 'why?')] }))
  expect(splitPending(claimed).queued).toEqual([])
})

test('the queue keeps its order through edits and withdrawals', () => {
  const state = after(
    running,
    enqueued('b', 'second'),
    enqueued('c', 'third'),
    enqueued('d', 'fourth'),
    frame('user_message_edited', 'b', pending('b', 'changed')),
    frame('user_message_cancelled', 'c'),
  )
  expect(splitPending(state).queued.map((message) => message.query)).toEqual(['changed', 'fourth'])
})

test('an accepted message shows once, whether the answer or the frame comes first', () => {
  const accepted = { type: 'accepted', message: pending('b', 'next') } as const
  expect(after(reduce(running, accepted), enqueued('b', 'next')).pending).toHaveLength(1)
  expect(reduce(after(running, enqueued('b', 'next')), accepted).pending).toHaveLength(1)
  expect(reduce(after(running, stored(asked('b', 'next'))), accepted).pending).toEqual([])
})

test('an older page that cuts a turn in two joins it up again', () => {
  const events = [asked('a', '1'), asked('b', '2'), replied('b', { text: '3' }), asked('c', '4')]
  const newest = fromSnapshot(page(events.slice(2), { older: 'cursor' }))
  expect(newest.olderCursor).toBe('cursor')
  const older = { type: 'older', cursor: 'cursor', page: page(events.slice(0, 2)) } as const
  expect(reduce(newest, older)).toEqual(fromSnapshot(page(events)))
  expect(reduce(reduce(newest, older), older)).toEqual(fromSnapshot(page(events)))
})

test('a new event leaves earlier turns untouched, so that they need no rendering', () => {
  const two = after(running, stored(asked('b', 'next')))
  expect(after(two, stored(replied('b', { text: 'x' }))).turns[0]).toBe(two.turns[0])
})

test('a rename and a deletion are taken from the stream', () => {
  const state = after(idle, frame('session.renamed', '', { session_name: 'Disk full' }), frame('session.deleted', ''))
  expect([state.info.session_name, state.deleted]).toEqual(['Disk full', true])
})

test('a queued message that ran and was rewound while the tab was cut off leaves the queue', () => {
  const state = after(running, enqueued('b', 'next'), frame('session.rewound', '', { invocation_ids: ['b'] }))
  expect([state.pending, state.turns.length]).toEqual([[], 1])
})
