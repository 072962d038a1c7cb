import type { Schemas } from '@/api/types'

export default function ResultChart({ chart }: { chart: Schemas['SeriesChart'] }) {
  return <p>{chart.title}</p>
}
