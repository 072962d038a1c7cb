import { expect, test } from 'vitest'
import { hasUnseen, splitAtUnseen } from './unseen'

test.each([
  '0000',
  '000D',
  '001B',
  '007F',
  '00A0',
  '00AD',
  '200B',
  '2028',
  '202E',
  '2066',
  '2800',
  '3164',
  'FE0F',
  'E0041',
])('U+%s is named', (code) => {
  const command = `ls${String.fromCodePoint(parseInt(code, 16))}-l`
  expect([hasUnseen(command), splitAtUnseen(command)]).toEqual([true, ['ls', `U+${code}`, '-l']])
})

test('what can be read stays as it is', () => {
  const command = "grep -c '超时 é 🔥' app.log |\n\twc -l"
  expect([hasUnseen(command), splitAtUnseen(command)]).toEqual([false, [command]])
})
