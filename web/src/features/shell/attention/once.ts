import { browserStorage } from '@/lib/storage'

const REMEMBERED = 300
/** Far longer than a write to local storage takes to reach other tabs. */
const HOLD_MS = 5000

const triedHere = new Set<string>()

/** Runs the action in only one of this browser's tabs, and never again for this id. It needs a secure context. */
export function onceInBrowser(id: string, action: () => void): void {
  if (triedHere.has(id)) return
  triedHere.add(id)
  void navigator.locks.request(`midwatch.${id}`, { ifAvailable: true }, async (lock) => {
    const done = (browserStorage.get('done') ?? '').split(' ')
    if (!lock || done.includes(id)) return
    browserStorage.set('done', [...done, id].slice(-REMEMBERED).join(' '))
    action()
    await new Promise((resolve) => setTimeout(resolve, HOLD_MS))
  })
}
