import { allPages, meQuery, queryClient } from '@/api/queries'
import { teamsQuery } from '@/features/settings/lists'

const TEAMS_IN_A_REQUEST = 100

type Request = { p: number; limit: number; team_ids: number[]; include_account: boolean }

/** All that the member may use. An admin's list holds the teams that they aren't in only if it names them. */
export async function inEveryScope<Row>(fetchPage: (request: Request) => Promise<Row[]>): Promise<Row[]> {
  const { role } = await queryClient.ensureQueryData(meQuery)
  const teamIds = role === 'member' ? [] : (await queryClient.fetchQuery(teamsQuery)).map((team) => team.team_id)
  const rows: Row[] = []
  for (let at = 0; at === 0 || at < teamIds.length; at += TEAMS_IN_A_REQUEST) {
    const scopes = { team_ids: teamIds.slice(at, at + TEAMS_IN_A_REQUEST), include_account: at === 0 }
    rows.push(...(await allPages((page) => fetchPage({ ...page, ...scopes }))))
  }
  return rows
}
