import { memo } from 'react'
import type { Citation } from '@/api/types'
import { Markdown } from '@/ui/markdown/Markdown'
import { slotMark } from '@/ui/markdown/slots'
import { CitationChip, UncheckedChip } from './CitationChip'
import { distinctCitations, placeAmong, splitAtCitations } from './pieces'

interface Props {
  text: string
  streaming: boolean
  citations?: Citation[]
}

/** A model's Markdown, with a chip for each citation. */
export const CitedText = memo(function CitedText({ text, streaming, citations }: Props) {
  const evidence = distinctCitations(citations)
  const pieces = splitAtCitations(text, citations)
  const marked = pieces.map((piece, index) => (typeof piece === 'string' ? piece : slotMark(index)))
  const slots = pieces.map((piece, index) => {
    if (typeof piece === 'string') return null
    if (!piece) return <UncheckedChip key={index} />
    return <CitationChip key={index} evidence={evidence} place={placeAmong(evidence, piece)} />
  })
  return <Markdown text={marked.join('')} streaming={streaming} slots={slots} />
})
