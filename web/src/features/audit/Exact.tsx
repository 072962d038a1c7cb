// Characters that draw nothing, or that reorder the text around them.
const UNSEEN = /([^\P{C}\n\t]|[^\P{Z} ]|\p{Default_Ignorable_Code_Point})/u

/** Text in which nothing can hide. */
export function Exact({ text }: { text: string }) {
  return text.split(UNSEEN).map((part, index) =>
    index % 2 ? (
      <span key={index} className="rounded-sm bg-warning-soft px-0.5 text-warning">
        U+{part.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}
      </span>
    ) : (
      part
    ),
  )
}
