import { splitAtLinks } from '@/lib/links'

/** Plain text whose web addresses can be followed. Each reads as the browser will take it, so no look-alike passes. */
export function LinkedText({ text }: { text: string }) {
  return splitAtLinks(text).map((piece, index) =>
    typeof piece === 'string' ? (
      piece
    ) : (
      <a
        key={index}
        href={piece.href}
        target="_blank"
        rel="noreferrer"
        dir="ltr"
        className="link underline [unicode-bidi:isolate]"
      >
        {piece.href}
      </a>
    ),
  )
}
