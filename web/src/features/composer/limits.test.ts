import { expect, test } from 'vitest'
import { pickedFolders, type Offer, type OfferedFolder } from './folders'
import { admit, type Staged } from './limits'

const limits = { max_file_bytes: 20, max_message_bytes: 50, max_files: 4 }
const file = (name: string, size: number, byte = 97) =>
  new File([new Uint8Array(size).fill(byte)], name, { lastModified: 1 })
const folder = (name: string, files: File[]): OfferedFolder => ({
  name,
  entries: files.map((each) => ({ path: each.name, file: each })),
})
const logs = (count: number) => Array.from({ length: count }, (_, index) => file(`${index}.log`, 1))

async function outcome(offers: Offer[], staged: Staged[] = []) {
  const { added, refused } = await admit(staged, offers, limits)
  return {
    added: added.map(({ filename }) => filename),
    refused: Object.fromEntries(refused.map((each) => [each.name, 'reason' in each && each.reason])),
  }
}

test('files up to each limit fit, and each of the others is named with its reason', async () => {
  const sizes = { empty: 0, large: 21, a: 20, b: 20, overTotal: 11, c: 9, d: 1, fifth: 1 }
  expect(await outcome(Object.entries(sizes).map(([name, size]) => file(name, size)))).toEqual({
    added: ['a', 'b', 'c', 'd'],
    refused: { empty: 'empty', large: 'fileTooLarge', overTotal: 'messageTooLarge', fifth: 'tooMany' },
  })
})

test('the same file or folder is attached once, but another of the same name is kept', async () => {
  const { added } = await admit([], [file('app.log', 5), folder('logs', logs(1))], limits)
  const again = [file('app.log', 5), file('app.log', 6), folder('logs', logs(1)), folder('logs', logs(2))]
  expect((await outcome(again, added)).added).toEqual(['app.log', 'logs (2)/0.log', 'logs (2)/1.log'])
})

test('a listed format may be in any encoding, and any other must be UTF-8', async () => {
  const listed = ['a.CSV', 'b.log.1', 'c.log-2025-03-14', 'd.2.gz', 'e.pdf', 'f.xlsx', 'g.jpeg']
  const others = ['main.go', 'old.xls', 'all.tar.gz', 'all.zip'].map((name) => file(name, 1, 0xff))
  const files = [...listed.map((name) => file(name, 1, 0xff)), file('ok.yaml', 1), ...others]
  expect(await outcome([folder('x', files)])).toEqual({
    added: [...listed, 'ok.yaml'].map((name) => `x/${name}`),
    refused: {
      'x/main.go': 'notText',
      'x/old.xls': 'oldOffice',
      'x/all.tar.gz': 'unsupported',
      'x/all.zip': 'unsupported',
    },
  })
})

test('a folder is one attachment of up to 50 files, and a larger one is refused whole', async () => {
  expect((await outcome([folder('fifty', logs(50))])).added).toHaveLength(50)
  const offers = [folder('more', logs(51)), folder('none', []), ...[...'abcde'].map((name) => folder(name, logs(2)))]
  const { added, refused } = await outcome(offers)
  expect(added).toHaveLength(8)
  expect(refused).toEqual({ more: 'folderTooLarge', none: 'emptyFolder', e: 'tooMany' })
})

test('hidden entries and node_modules are left out of a picked folder, whatever its own name', () => {
  const paths = ['.kube/a.log', '.kube/.env', '.kube/.git/HEAD', '.kube/web/node_modules/x.js', '.kube/web/b.log']
  const picked = pickedFolders(paths.map((path) => Object.assign(file('any', 1), { webkitRelativePath: path })))
  expect(picked.map(({ name, entries }) => [name, entries.map(({ path }) => path)])).toEqual([
    ['.kube', ['a.log', 'web/b.log']],
  ])
})
