import { splitAtTerms } from './terms'

export function Marked({ text, keyword }: { text: string; keyword: string }) {
  return splitAtTerms(text, keyword).map((piece, index) =>
    index % 2 === 0 ? (
      piece
    ) : (
      <mark key={index} className="rounded-xs bg-accent/20 text-ink">
        {piece}
      </mark>
    ),
  )
}
