import { readFileSync } from 'node:fs'
import type { Plugin } from 'vite'

/** Each package's own browser build, which defines a global, and the notices that must go with it. */
const LIBRARIES = {
  mermaid: { folder: '@mermaid-js/tiny', script: 'dist/mermaid.tiny.js', notices: ['LICENSE'] },
  chart: { folder: 'chart.js', script: 'dist/chart.umd.min.js', notices: ['LICENSE.md'] },
  echarts: {
    folder: 'echarts',
    script: 'dist/echarts.min.js',
    notices: ['LICENSE', 'NOTICE', 'licenses/LICENSE-d3', '../zrender/LICENSE'],
  },
}

/** Copies the diagram and chart libraries to `libraries/` as they are, so they add nothing to the bundle. */
export function libraries(): Plugin {
  return {
    name: 'libraries',
    generateBundle() {
      for (const [name, { folder, script, notices }] of Object.entries(LIBRARIES)) {
        const read = (file: string) => readFileSync(new URL(`node_modules/${folder}/${file}`, import.meta.url), 'utf8')
        this.emitFile({ type: 'asset', fileName: `libraries/${name}.js`, source: read(script) })
        const source = notices.map(read).join('\n\n')
        this.emitFile({ type: 'asset', fileName: `libraries/${name}.license.txt`, source })
      }
    },
  }
}
