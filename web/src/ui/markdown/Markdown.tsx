import { lazy, memo, Suspense } from 'react'

const Renderer = lazy(() => import('./Renderer'))

/** The renderer is the console's largest script, so the text shows plain until it has arrived. */
export const Markdown = memo(function Markdown({ text, streaming = false }: { text: string; streaming?: boolean }) {
  return (
    <Suspense fallback={<p className="leading-relaxed whitespace-pre-wrap wrap-anywhere">{text}</p>}>
      <Renderer text={text} streaming={streaming} />
    </Suspense>
  )
})
