import { expect, test } from 'vitest'
import { plainOutput } from './terminal'

test.each([
  ['\x1b[1;31mERROR\x1b(B\x1b[m [31m] stays', 'ERROR [31m] stays'],
  ['10%\r\x1b[2K50%\r100%\r\ndone\n\n', '10%\n50%\n100%\ndone\n\n'],
  ['\x1b]8;;file:///a\x1b\\a.log\x1b]8;;\x07', 'a.log'],
  ['\x1b]never closed\nnext\x07', '\x1b]never closed\nnext\x07'],
])('the output %j reads %j', (output, plain) => {
  expect(plainOutput(output)).toBe(plain)
})
