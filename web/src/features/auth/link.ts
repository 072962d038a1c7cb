import { useLocation } from '@tanstack/react-router'

/** The token of a set-up or invitation link. It is in the fragment, which stays out of servers' logs. */
export function useLinkToken(): string {
  return useLocation({ select: ({ hash }) => new URLSearchParams(hash).get('token') ?? '' })
}

/** Loads the console afresh, so that nothing of an earlier member stays. The form is busy until then. */
export function enterConsole(path = '/'): Promise<never> {
  location.replace(new URL(`.${path}`, document.baseURI))
  return new Promise(() => {})
}
