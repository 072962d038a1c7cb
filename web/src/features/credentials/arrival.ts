/** The address that this page was loaded at. The router rewrites a query, which would spoil an OAuth code. */
export const ARRIVAL = location.href

/** As a path of the console, to come back to after signing in. */
export function arrivalPath(): string {
  return ARRIVAL.slice(new URL('.', document.baseURI).href.length - 1)
}
