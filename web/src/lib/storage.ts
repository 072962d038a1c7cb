/** Web storage that tolerates a browser which blocks it or has filled it. */
function tolerant(area: () => Storage) {
  return {
    get(key: string): string | null {
      try {
        return area().getItem(`midwatch.${key}`)
      } catch {
        return null
      }
    },
    /** A blank value removes the key. */
    set(key: string, value: string): void {
      try {
        if (value) area().setItem(`midwatch.${key}`, value)
        else area().removeItem(`midwatch.${key}`)
      } catch {
        // Nothing kept here is needed for the console to work.
      }
    },
  }
}

export const browserStorage = tolerant(() => localStorage)
export const tabStorage = tolerant(() => sessionStorage)
export type KeyValueStore = typeof browserStorage
