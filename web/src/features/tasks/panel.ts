/** The open panel is in the address, so that a reload keeps it and Back leaves it. */
import { useNavigate } from '@tanstack/react-router'
import { useCallback } from 'react'
import { closePreview } from '@/features/artifacts/preview'
import { fragmentOf, useFragment } from '@/features/session/address'

export const TASK_LIST = 'tasks'

/** `TASK_LIST`, the id of a task or of its child session, or blank. */
export function useShownPanel(): string {
  return useFragment('panel')
}

export function useShowPanel(): (panel: string) => void {
  const navigate = useNavigate()
  return useCallback(
    (panel) => {
      closePreview()
      void navigate({
        to: '.',
        hash: (before) => fragmentOf({ ...Object.fromEntries(new URLSearchParams(before)), panel }),
        hashScrollIntoView: false,
        resetScroll: false,
      })
    },
    [navigate],
  )
}
