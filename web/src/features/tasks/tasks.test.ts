import { expect, test } from 'vitest'
import type { Task } from '@/api/types'
import { gistOf } from './gist'
import { inGroups, startedBy } from './tasks'

const task = (task_id: string, fields: Partial<Task>) => ({ task_id, parent_task_id: '', ...fields }) as Task
const ids = (tasks: Task[]) => tasks.map((each) => each.task_id).join(' ')

test('each state has its group, and the last to finish comes first', () => {
  const { needsYou, running, finished } = inGroups([
    task('a', { status: 'killed', ended_at: 1 }),
    task('b', { status: 'awaiting_authorization' }),
    task('c', { status: 'initializing' }),
    task('d', { status: 'failed', ended_at: 2 }),
    task('e', { status: 'awaiting_input' }),
  ])
  expect([needsYou, running, finished].map(ids)).toEqual(['b e', 'c', 'd a'])
})

test("a nested task goes with the root's turn that started its chain", () => {
  const tasks = [
    task('kept', { invocation_id: 'first' }),
    task('child', { invocation_id: 'second' }),
    task('grandchild', { invocation_id: 'of child', parent_task_id: 'child' }),
    task('late', { invocation_id: 'of kept', parent_task_id: 'kept' }),
  ]
  expect(ids(startedBy(['second'], tasks))).toBe('child grandchild')
})

test.each([
  [
    'agent',
    '## Summary\n\n- The **pool** of `db_main` ran out [[2: pool exhausted]].\nMore',
    'The pool of db_main ran out.',
  ],
  ['agent', '# Nothing found', 'Nothing found'],
  ['agent', 'Cut short [[2: pool exh', 'Cut short'],
  ['monitor', '\n  # **kept** [[1: as it is]]\nsecond', '# **kept** [[1: as it is]]'],
  ['shell', 'building\nno space left\n', 'no space left'],
  ['shell', '', ''],
] as const)('the gist of a %s that gave %j', (kind, text, gist) => {
  expect(gistOf({ kind, status: kind === 'monitor' ? 'running' : 'completed' }, text)).toBe(gist)
})
