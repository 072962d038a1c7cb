import { expect, test } from 'vitest'
import type { Task } from '@/api/types'
import { gistOf } from './gist'
import { inGroups, nameOf, startedBy, waitingBelow } from './tasks'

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

test('a subagent is held up by the questions below it, at any depth', () => {
  const tasks = [
    task('top', { status: 'running' }),
    task('middle', { status: 'awaiting_input', parent_task_id: 'top' }),
    task('bottom', { status: 'awaiting_authorization', parent_task_id: 'middle' }),
    task('other', { status: 'running' }),
  ]
  expect(tasks.map((each) => waitingBelow(each, tasks).length)).toEqual([2, 1, 0, 0])
})

test.each([
  ['agent', '## Search **checkout** in `logs/**/a` and **/b', 'Search checkout in logs/**/a and **/b'],
  ['agent', '', 'explore'],
  ['shell', 'echo `date` **a**', 'echo `date` **a**'],
] as const)('the name of a %s described as %j', (kind, description, name) => {
  expect(nameOf({ kind, description, agent_name: 'explore' })).toBe(name)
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
  ['shell', '10%\r\x1b[32m100%\x1b[0m', '100%'],
  ['shell', '', ''],
] as const)('the gist of a %s that gave %j', (kind, text, gist) => {
  expect(gistOf({ kind, status: kind === 'monitor' ? 'running' : 'completed' }, text)).toBe(gist)
})
