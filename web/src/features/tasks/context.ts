import { createContext, use } from 'react'
import type { Task } from '@/api/types'

/** Every task of the root session, at any depth. Apart from its tools, since it changes with each step of a subagent. */
export const TasksContext = createContext<Task[]>([])

export function useTasks(): Task[] {
  return use(TasksContext)
}
