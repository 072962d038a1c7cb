import { createParser } from 'eventsource-parser'
import type { Frame } from './types'

/** Reads a stream to its end. Calls back once for each chunk, with no frames if it held only a ping. */
export async function readFrames(stream: ReadableStream<Uint8Array>, onChunk: (frames: Frame[]) => void) {
  const frames: Frame[] = []
  const parser = createParser({
    onEvent({ data }) {
      if (data !== '[DONE]') frames.push(JSON.parse(data) as Frame)
    },
  })
  const decoder = new TextDecoder()
  const reader = stream.getReader()
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    parser.feed(decoder.decode(chunk.value, { stream: true }))
    onChunk(frames.splice(0))
  }
}
