import { createContext } from 'react'
import type { Schemas } from '@/api/types'

/** Those that came after an unattended turn had ended. Apart from the turns, since theirs may be on an older page. */
export const LateDecisions = createContext<Schemas['DecisionDetail'][]>([])
