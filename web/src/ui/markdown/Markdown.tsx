import { memo, useEffect, useState } from 'react'

type RendererModule = typeof import('./Renderer')

let loaded: RendererModule | undefined

/** If this fails, text stays plain, which still reads. */
export async function loadMarkdown(): Promise<RendererModule | undefined> {
  loaded ??= await import('./Renderer').catch(() => undefined)
  return loaded
}

/** The renderer is one of the console's largest scripts, so the text shows plain until it has arrived. */
export const Markdown = memo(function Markdown({ text, streaming = false }: { text: string; streaming?: boolean }) {
  const [module, setModule] = useState(loaded)
  useEffect(() => {
    if (!module) void loadMarkdown().then(setModule)
  }, [module])
  if (!module) return <p className="leading-relaxed whitespace-pre-wrap wrap-anywhere">{text}</p>
  return <module.Renderer text={text} streaming={streaming} />
})
