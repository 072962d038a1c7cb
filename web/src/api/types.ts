import type { components } from './schema'

export type Schemas = components['schemas']

export type Me = Schemas['Me']
export type Language = Me['language']
export type Role = Me['role']
export type SessionInfo = Schemas['SessionInfo']
export type SessionPage = Schemas['SessionPage']
export type SessionEvent = Schemas['Event']
export type Frame = Schemas['Frame']
export type PendingMessage = Schemas['PendingMessage']
export type FileInfo = Schemas['FileInfo']
export type Citation = Schemas['Citation']
export type Task = Schemas['TaskInfo']
export type TaskReport = Schemas['TaskReport']
export type Todo = Schemas['Todo']
export type Report = Schemas['Report']
