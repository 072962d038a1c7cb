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

/** Copies the diagram and chart libraries as they are, which takes no time and adds nothing to the bundle. */
export function libraries(): Plugin {
  return {
    name: 'libraries',
    async generateBundle() {
      for (const [name, { folder, script, notices }] of Object.entries(LIBRARIES)) {
        const root = `${this.environment.config.root}/node_modules/${folder}`
        const read = (file: string) => this.fs.readFile(`${root}/${file}`, { encoding: 'utf8' })
        const emit = (fileName: string, source: string) => this.emitFile({ type: 'asset', fileName, source })
        emit(`assets/libraries/${name}.js`, await read(script))
        emit(`assets/libraries/${name}.license.txt`, (await Promise.all(notices.map(read))).join('\n\n'))
      }
    },
  }
}
