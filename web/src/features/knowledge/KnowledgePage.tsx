import { useSearch } from '@tanstack/react-router'
import { PackPage } from './PackPage'
import { ScopeList } from './ScopeList'

export function KnowledgePage() {
  const { team, file } = useSearch({ from: '/app/knowledge' })
  return team === undefined ? <ScopeList /> : <PackPage key={team} teamId={team} path={file} />
}
