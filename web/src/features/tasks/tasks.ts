/** What follows from a session's list of tasks. */
import type { Task } from '@/api/types'
import { withoutMarks } from './gist'

export function needsYou({ status }: Pick<Task, 'status'>): boolean {
  return status === 'awaiting_input' || status === 'awaiting_authorization'
}

export function isLive(task: Pick<Task, 'status'>): boolean {
  return task.status === 'initializing' || task.status === 'running' || needsYou(task)
}

/** A subagent that was given no description has the start of its prompt, which is Markdown. */
export function nameOf({ kind, description, agent_name }: Pick<Task, 'kind' | 'description' | 'agent_name'>): string {
  return kind === 'agent' ? withoutMarks(description) || agent_name : description
}

export function parentOf(task: Task, tasks: Task[]): Task | undefined {
  return tasks.find((other) => other.task_id === task.parent_task_id)
}

/** The subagents below this one that wait for a person, and so hold it up. */
export function waitingBelow(task: Task, tasks: Task[]): Task[] {
  function isBelow(other: Task): boolean {
    const parent = parentOf(other, tasks)
    return parent !== undefined && (parent.task_id === task.task_id || isBelow(parent))
  }
  return tasks.filter(needsYou).filter(isBelow)
}

/** The tasks that these turns of the root session started, at any depth. */
export function startedBy(invocationIds: string[], tasks: Task[]): Task[] {
  function isAmong(task: Task): boolean {
    const parent = parentOf(task, tasks)
    return parent ? isAmong(parent) : invocationIds.includes(task.invocation_id)
  }
  return tasks.filter(isAmong)
}

export function inGroups(tasks: Task[]) {
  return {
    needsYou: tasks.filter(needsYou),
    running: tasks.filter((task) => isLive(task) && !needsYou(task)),
    finished: tasks.filter((task) => !isLive(task)).toSorted((one, other) => other.ended_at - one.ended_at),
  }
}
