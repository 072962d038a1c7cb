import type * as ECharts from 'echarts'
import { version as mermaidVersion } from '@mermaid-js/tiny/package.json'
import { version as echartsVersion } from 'echarts/package.json'
import { randomId } from '@/lib/randomId'

interface Libraries {
  echarts: typeof ECharts
  mermaid: {
    initialize(config: object): void
    render(id: string, text: string, host: Element): Promise<{ svg: string }>
  }
}

export type Notation = keyof Libraries

export interface Drawing {
  url: string
  width: number
}

const VERSIONS = { mermaid: mermaidVersion, echarts: echartsVersion }
const CHART_HEIGHT = 320
/** An image can't use the console's own font. */
const FONT = 'system-ui, sans-serif'
/** Legible on both backgrounds, which the greys of Mermaid's light theme are not. */
const SERIES = '#5661dc, #e0862b, #2f9e6b, #d5475a, #8b5cc7'

const loading: Partial<Record<Notation, Promise<unknown>>> = {}

async function load<Name extends Notation>(name: Name): Promise<Libraries[Name]> {
  await (loading[name] ??= new Promise((resolve, reject) => {
    const script = document.createElement('script')
    script.src = `assets/libraries/${name}.js?v=${VERSIONS[name]}`
    script.addEventListener('load', resolve)
    script.addEventListener('error', () => {
      delete loading[name]
      reject(new Error(script.src))
    })
    document.head.append(script)
  }))
  return (globalThis as unknown as Libraries)[name]
}

async function drawDiagram(source: string, dark: boolean, width: number): Promise<string> {
  const mermaid = await load('mermaid')
  const fixed = {
    securityLevel: 'strict',
    startOnLoad: false,
    suppressErrorRendering: true,
    maxTextSize: 50_000,
    maxEdges: 500,
    htmlLabels: false,
    themeCSS: '',
    dompurifyConfig: { FORBID_TAGS: ['img', 'video', 'audio', 'style'] },
  }
  // A diagram's own front matter can change any setting that is not listed as secure.
  const secure = ['secure', ...Object.keys(fixed)]
  const themeVariables = { fontSize: '14px', xyChart: { backgroundColor: 'transparent', plotColorPalette: SERIES } }
  mermaid.initialize({ ...fixed, secure, theme: dark ? 'dark' : 'neutral', themeVariables, fontFamily: FONT })
  // Mermaid measures text in the page.
  const host = document.createElement('div')
  host.className = 'invisible fixed top-0 left-0'
  host.style.width = `${width}px`
  document.body.append(host)
  try {
    return (await mermaid.render(`diagram-${randomId()}`, source, host)).svg
  } finally {
    host.remove()
  }
}

async function drawChart(source: string, dark: boolean, width: number): Promise<string> {
  const option = JSON.parse(source) as object
  const echarts = await load('echarts')
  const chart = echarts.init(null, dark ? 'dark' : null, { renderer: 'svg', ssr: true, width, height: CHART_HEIGHT })
  try {
    chart.setOption({ backgroundColor: 'transparent', ...option, animation: false })
    return chart.renderToSVGString()
  } finally {
    chart.dispose()
  }
}

/** The drawing is an image, so nothing that its source put in it can run, load or be clicked. */
export async function draw(notation: Notation, source: string, dark: boolean, width: number): Promise<Drawing> {
  const markup = await (notation === 'mermaid' ? drawDiagram : drawChart)(source, dark, width)
  // Mermaid writes SVG as HTML does, and an image must be XML.
  const svg = new DOMParser().parseFromString(markup, 'text/html').querySelector('svg')
  if (!svg) throw new Error(notation)
  const box = svg.viewBox.baseVal
  if (box.width > 0) {
    svg.setAttribute('width', String(box.width))
    svg.setAttribute('height', String(box.height))
  }
  const url = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(svg))}`
  return { url, width: box.width || width }
}
