import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { call, fetchSkillArchive, type BodyOf } from '@/api/client'
import { allPages, refresh } from '@/api/queries'
import type { Schemas } from '@/api/types'
import { saveBlob } from '@/lib/saveBlob'
import { toastError } from '@/ui/Toasts'

export type Skill = Schemas['SkillInfo']

export function useSkillList(filters: BodyOf<'skill/list'>, select: (skills: Skill[]) => Skill[]) {
  return useQuery({
    queryKey: ['skill/list', filters],
    queryFn: () =>
      allPages(async (page) => (await call('skill/list', { ...filters, ...page, include_builtin: true })).skills),
    select,
    placeholderData: keepPreviousData,
    staleTime: 0,
  })
}

export const refreshSkills = () => refresh('skill/list', 'skill/get', 'skill/available')

export function downloadSkill({ skill_id, filename }: Skill): void {
  fetchSkillArchive(skill_id).then((archive) => saveBlob(archive, filename), toastError)
}
