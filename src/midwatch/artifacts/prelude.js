// Runs in the sandbox before a page's own scripts. A page can get around all of it, and is still in the sandbox.

// No security policy covers WebRTC. This stops the plain use of it in browsers that lack Connection-Allowlist.
delete window.RTCPeerConnection
delete window.webkitRTCPeerConnection

// A link that the sandbox refuses would leave an error page where the report was.
addEventListener('click', (event) => {
  const href = event.target.closest?.('a[href]')?.getAttribute('href')
  if (href != null && !href.startsWith('#')) event.preventDefault()
})

// The real ones throw here, which would stop a page that only wants to remember a setting.
for (const name of ['localStorage', 'sessionStorage']) {
  const items = new Map()
  const value = {
    getItem: (key) => items.get(String(key)) ?? null,
    setItem: (key, item) => void items.set(String(key), String(item)),
    removeItem: (key) => void items.delete(String(key)),
    clear: () => items.clear(),
  }
  Object.defineProperty(window, name, { value })
}
