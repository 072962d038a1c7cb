import { useSearch } from '@tanstack/react-router'
import { useEffect } from 'react'
import { loadMarkdown } from '@/ui/markdown/Markdown'
import { PackPage } from './PackPage'
import { ScopeList } from './ScopeList'

export function KnowledgePage() {
  const { team, file } = useSearch({ from: '/app/knowledge' })
  useEffect(() => void loadMarkdown(), [])
  return team === undefined ? <ScopeList /> : <PackPage key={team} teamId={team} path={file} />
}
