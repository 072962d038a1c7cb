// oxlint-disable-next-line no-control-regex -- they are what it looks for
const ESCAPES = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\([0-B])/g

/** A command's output without its colour codes. Each redrawing of a line, as of a progress bar, gets a line of its own. */
export function plainOutput(output: string): string {
  return output.replace(ESCAPES, '').replace(/\r+\n?/g, '\n')
}
