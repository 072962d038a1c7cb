/** What to paste into each sender. A key is a plain word, and needs no quoting. */
interface Recipe {
  route: string
  language: string
  write: (url: string, key: string) => string
}

const curl = (body: object) => (url: string, key: string) =>
  [
    `curl -sS --fail-with-body '${url.replaceAll("'", '%27')}'`,
    `-H 'Authorization: Bearer ${key}'`,
    `-d '${JSON.stringify(body)}'`,
  ].join(' \\\n  ')

export const SENDERS = {
  alertmanager: {
    route: 'alert/alertmanager',
    language: 'yaml',
    write: (url, key) => `route:
  receiver: midwatch
  group_by: [alertname, service]
receivers:
  - name: midwatch
    webhook_configs:
      - url: ${JSON.stringify(url)}
        send_resolved: true
        max_alerts: 1000
        http_config:
          authorization:
            credentials: ${key}`,
  },
  grafana: { route: 'alert/grafana', language: '', write: (_url, key) => key },
  // Its built-in media type takes an address and no headers.
  nightingale: { route: 'alert/nightingale', language: '', write: (url, key) => `${url}?app_key=${key}` },
  generic: {
    route: 'alert/generic',
    language: 'shell',
    write: curl({ title: 'Test alert', severity: 'Info', service: 'checkout', status: 'firing' }),
  },
  changes: {
    route: 'change/create',
    language: 'shell',
    write: curl({ title: 'Deploy 1.4.2', service: 'checkout', author: 'pipeline' }),
  },
} satisfies Record<string, Recipe>

export type Sender = keyof typeof SENDERS
