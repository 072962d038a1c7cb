import { expect, test } from 'vitest'
import { readFrames } from './frames'

test('frames survive being cut at every byte, and pings and the end mark give none', async () => {
  const sent = [{ payload: { text: '磁盘已满' } }, { payload: { text: 'two\nlines' } }]
  const text = `: ping\r\n\r\n${sent.map((frame) => `data: ${JSON.stringify(frame)}\r\n\r\n`).join('')}data: [DONE]\n\n`
  const stream = new ReadableStream<Uint8Array>({
    start(controller) {
      for (const byte of new TextEncoder().encode(text)) controller.enqueue(Uint8Array.of(byte))
      controller.close()
    },
  })
  const received: unknown[] = []
  await readFrames(stream, (frames) => received.push(...frames))
  expect(received).toEqual(sent)
})
