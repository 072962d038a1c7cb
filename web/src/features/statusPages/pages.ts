import { linkOptions } from '@tanstack/react-router'
import { refresh } from '@/api/queries'
import type { Schemas } from '@/api/types'
import type { PageSearch } from './routes'

export type StatusPage = Schemas['StatusPageInfo']
export type StatusEvent = Schemas['StatusChange']
export type StatusUpdate = Schemas['StatusUpdate']
export type Affected = Schemas['AffectedComponent']
export type Draft = Schemas['StatusDraft']
export type EventType = StatusEvent['type']
export type Status = StatusEvent['status']
export type ComponentStatus = Affected['status']

/** A schedule changes a page with nobody at work. */
export const REFRESH_MS = 30_000
export const MENUS = { incident: 'incidents', maintenance: 'maintenance' } as const
export const STATUSES = {
  incident: ['investigating', 'identified', 'monitoring', 'resolved'],
  maintenance: ['scheduled', 'ongoing', 'completed'],
} as const
export const COMPONENT_STATUSES = {
  incident: ['operational', 'degraded', 'partial_outage', 'full_outage'],
  maintenance: ['operational', 'under_maintenance'],
} as const

export const closes = (status: Status) => status === 'resolved' || status === 'completed'

export function toPage(pageId: string, search: PageSearch = {}) {
  return linkOptions({ to: '/status-page/$pageId', params: { pageId }, search })
}

export function toEvent(event: Pick<StatusEvent, 'page_id' | 'type' | 'change_id'>, more?: PageSearch) {
  return toPage(event.page_id, { menu: MENUS[event.type], [event.type]: event.change_id, ...more })
}

export const toNewEvent = (page_id: string, type: EventType) => toEvent({ page_id, type, change_id: 'new' })

export const refreshPages = () =>
  refresh('status-page/list', 'status-page/get', 'status-page/change/list', 'status-page/change/get')
