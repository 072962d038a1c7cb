import tailwindcss from '@tailwindcss/vite'
import react from '@vitejs/plugin-react'
import { defineConfig } from 'vite'
import { libraries } from './libraries.ts'

export default defineConfig({
  // Relative, so that one build works under any public path.
  base: './',
  plugins: [react(), tailwindcss(), libraries()],
  resolve: { tsconfigPaths: true },
  build: {
    outDir: '../src/midwatch/console/static',
    emptyOutDir: true,
    license: { fileName: 'licenses.txt' },
  },
})
