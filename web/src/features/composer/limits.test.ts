import { expect, test } from 'vitest'
import { admitFiles } from './limits'

const limits = { max_file_bytes: 20, max_message_bytes: 50, max_files: 4 }
const file = (name: string, size: number) => new File([new Uint8Array(size)], name, { lastModified: 1 })

test('files up to each limit fit, and each of the others is named with its reason', () => {
  const sizes = { empty: 0, large: 21, a: 20, b: 20, overTotal: 11, c: 9, d: 1, fifth: 1 }
  const offered = Object.entries(sizes).map(([name, size]) => file(name, size))
  const { files, refused } = admitFiles([], offered, limits)
  expect(files.map(({ name }) => name)).toEqual(['a', 'b', 'c', 'd'])
  expect(refused).toEqual([
    { name: 'empty', reason: 'empty' },
    { name: 'large', reason: 'fileTooLarge' },
    { name: 'overTotal', reason: 'messageTooLarge' },
    { name: 'fifth', reason: 'tooMany' },
  ])
})

test('the same file is attached once, but another of the same name is kept', () => {
  const { files } = admitFiles([file('app.log', 5)], [file('app.log', 5), file('app.log', 6)], limits)
  expect(files.map(({ size }) => size)).toEqual([5, 6])
})
