import { useRef, useState } from 'react'
import { useServerInfo } from '@/api/queries'
import type { Offer } from './folders'
import { admit, type Refusal, type Staged } from './limits'

/** By draft, so that they wait with its text while another chat is open. */
const waiting = new Map<string, Staged[]>()

/** The files of the message being written. They stay in the browser until it is sent. */
export function useStagedFiles(draftKey: string) {
  const limits = useServerInfo()
  const [files, setFiles] = useState(() => waiting.get(draftKey) ?? [])
  const [refused, setRefused] = useState<Refusal[]>([])
  // Checking takes a moment. Offers queue up, so that each is measured against all before it.
  const checks = useRef(Promise.resolve())
  const latest = useRef(files)

  function change(next: Staged[]) {
    latest.current = next
    waiting.set(draftKey, next)
    setFiles(next)
  }

  return {
    files,
    refused,
    setRefused,
    attach(offers: Offer[] | Promise<Offer[]>) {
      checks.current = checks.current.then(async () => {
        const outcome = await admit(latest.current, await offers, limits)
        change([...latest.current, ...outcome.added])
        setRefused(outcome.refused)
      })
    },
    detach(unwanted: Staged[]) {
      change(latest.current.filter((file) => !unwanted.includes(file)))
    },
    /** The files, once all that were offered have been checked. */
    async checked() {
      await checks.current
      return latest.current
    },
  }
}
