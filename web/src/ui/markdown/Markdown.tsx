import { memo, useEffect, useState, type ReactNode } from 'react'
import { Slot, Slots, splitAtSlots } from './slots'

type RendererModule = typeof import('./Renderer')

let loaded: RendererModule | undefined

/** If this fails, text stays plain, which still reads. */
export async function loadMarkdown(): Promise<RendererModule | undefined> {
  loaded ??= await import('./Renderer').catch(() => undefined)
  return loaded
}

interface Props {
  text: string
  streaming?: boolean
  /** What shows in place of each `slotMark` in the text. */
  slots?: ReactNode[]
}

/** The renderer is one of the console's largest scripts, so the text shows plain until it has arrived. */
export const Markdown = memo(function Markdown({ text, streaming = false, slots }: Props) {
  const [module, setModule] = useState(loaded)
  useEffect(() => {
    if (!module) void loadMarkdown().then(setModule)
  }, [module])
  return (
    <Slots value={slots}>
      {module ? (
        <module.Renderer text={text} streaming={streaming} />
      ) : (
        <p className="leading-relaxed whitespace-pre-wrap wrap-anywhere">
          {splitAtSlots(text).map((piece) => (typeof piece === 'string' ? piece : <Slot key={piece} index={piece} />))}
        </p>
      )}
    </Slots>
  )
})
