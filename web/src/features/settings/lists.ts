import { call } from '@/api/client'
import { refresh, wholeList } from '@/api/queries'

export const membersQuery = wholeList('member/list', async (page) => (await call('member/list', page)).members)
export const teamsQuery = wholeList('team/list', async (page) => (await call('team/list', page)).teams)
export const keysQuery = wholeList('key/list', async (page) => (await call('key/list', page)).keys)
export const modelsQuery = wholeList('model/list', async (page) => (await call('model/list', page)).models)

/** Members and teams each list the other, and both decide what the signed-in member sees. */
export const refreshPeople = () => refresh('member/list', 'team/list', 'key/list', 'me/get', 'session/list')
export const refreshModels = () => refresh('model/list', 'server/info')
