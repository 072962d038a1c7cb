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
    rolldownOptions: {
      output: {
        // Left alone, what the first load needs comes as a hundred small files, which compress badly.
        codeSplitting: {
          groups: [
            { name: 'start', test: /src\/(main|features\/shell\/Shell|features\/start\/NewChatPage)\.tsx$/ },
            { name: 'SessionPage', test: /src\/features\/session\/SessionPage\.tsx$/ },
          ],
        },
      },
    },
  },
})
