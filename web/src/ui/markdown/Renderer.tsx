import { ImageOff } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import remarkCjkFriendly from 'remark-cjk-friendly/parseOnly'
import remarkGfm from 'remark-gfm'
// This entry point has no HTML parser, so tags in the text stay text.
import {
  defaultComponents,
  Streamdown,
  useIsCodeFenceIncomplete,
  type ExtraProps,
  type StreamdownProps,
} from 'streamdown/core'
import { CodeBlock } from './CodeBlock'
import { rehypeSlots, Slot } from './slots'

function Fence({ node }: ExtraProps) {
  const { t } = useTranslation()
  const unfinished = useIsCodeFenceIncomplete()
  const code = node?.children.find((child) => child.type === 'element')
  const text = code?.children.map((child) => (child.type === 'text' ? child.value : '')).join('') ?? ''
  const language = /language-([^\s,]+)/.exec(String(code?.properties.className))?.[1]
  return (
    <CodeBlock
      code={text.replace(/\n$/, '')}
      language={unfinished ? '' : language}
      label={language ?? t('common.text')}
    />
  )
}

function OutsideLink({ href = '', children }: { href?: string; children?: ReactNode } & ExtraProps) {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return children
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer noopener" className="link">
      {children}
    </a>
  )
}

/** A log line can talk a model into writing an image whose URL carries data away, so none is loaded. */
function UnloadedImage({ alt }: { alt?: string } & ExtraProps) {
  const { t } = useTranslation()
  return (
    <span className="rounded bg-hover px-1.5 py-0.5 text-sm text-muted">
      <ImageOff className="mr-1 inline size-3.5 align-[-2px]" />
      {alt ? t('session.namedImageNotLoaded', { name: alt }) : t('session.imageNotLoaded')}
    </span>
  )
}

function Table({ children }: { children?: ReactNode } & ExtraProps) {
  return (
    <div className="overflow-x-auto rounded-lg border">
      <table>{children}</table>
    </div>
  )
}

const OPTIONS = {
  components: {
    // Plain tags, which markdown.css styles, in place of the library's own look.
    ...Object.fromEntries(Object.keys(defaultComponents).map((tag) => [tag, tag])),
    a: OutsideLink,
    img: UnloadedImage,
    pre: Fence,
    table: Table,
    slot: ({ node }: ExtraProps) => <Slot index={Number(node?.properties.index)} />,
  },
  // A single tilde means "about" or a range far more often than a deletion.
  remarkPlugins: [[remarkGfm, { singleTilde: false }], remarkCjkFriendly],
  rehypePlugins: [rehypeSlots],
  remend: { katex: false },
} satisfies StreamdownProps

export function Renderer({ text, streaming }: { text: string; streaming: boolean }) {
  return (
    <Streamdown
      {...OPTIONS}
      className="markdown space-y-0"
      mode={streaming ? 'streaming' : 'static'}
      isAnimating={streaming}
      parseIncompleteMarkdown={streaming}
    >
      {text}
    </Streamdown>
  )
}
