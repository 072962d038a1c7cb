import { useRef, useState } from 'react'
import { useServerInfo } from '@/api/queries'
import type { Offer } from './folders'
import { admit, type Refusal, type Staged } from './limits'

/** The files of the message being written. They stay in the browser until it is sent. */
export function useStagedFiles() {
  const limits = useServerInfo()
  const [files, setFiles] = useState<Staged[]>([])
  const [refused, setRefused] = useState<Refusal[]>([])
  // Checking takes a moment. Offers queue up, so that each is measured against all before it.
  const checks = useRef(Promise.resolve())
  const latest = useRef(files)

  function change(next: Staged[]) {
    latest.current = next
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
