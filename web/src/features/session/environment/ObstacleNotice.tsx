import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { Notice } from '@/ui/Notice'
import type { Obstacle } from './places'

/** Says why a message can't be sent. Its children offer the way out. */
export function ObstacleNotice({
  obstacle,
  name,
  children,
}: {
  obstacle: Obstacle
  name: string
  children: ReactNode
}) {
  const { t } = useTranslation()
  return (
    <Notice tone="warning" title={t(`environment.obstacle.${obstacle}`, { name })}>
      {obstacle !== 'deleted' && obstacle !== 'forbidden' && `${t('environment.untilBack')} `}
      {children}
    </Notice>
  )
}
