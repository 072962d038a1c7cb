// Answers each line of JSON with what the console's own code makes of it. Run it in web/.
import { createRequire } from 'node:module'
import { createInterface } from 'node:readline'

const { runnerImport } = await import(createRequire(`${process.cwd()}/`).resolve('vite'))
const { module } = await runnerImport('./src/features/session/testReplay.ts')

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(module.replay(JSON.parse(line))))
}
