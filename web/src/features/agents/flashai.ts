/** The template for FlashAI, Flashcat's own analysis agent. */
import type { Template } from './draft'

const CARD_PATH = '/api/fc-model/a2a/.well-known/agent-card.json'

/** For the model, so it is in one language, with the products' names in both. */
const INSTRUCTIONS = `---
summary: Investigates what Flashcat (快猫星云) raised or holds, such as Event Wall (事件墙) alerts, Firemap (灭火图) and Polaris (北极星, northstar) faults, and its logs, metrics, traces, inspections, alert rules and dashboards. Ask it first when integration_type is "n9e.alert". Not for questions with no tie to Flashcat.
---
FlashAI reads Flashcat's data directly. Where a problem comes from there, give it the investigation before you try your own tools.

## Signs that it comes from Flashcat

- The user names Flashcat or 快猫星云, or gives a link to its console.
- It is an event, an incident or a group of alerts on the Event Wall (事件墙).
- Its fault_type or rule_prod is firemap (灭火图) or polaris (北极星). rule_prod=northstar means Polaris too.
- It is an n9e.alert with any of these fields: rule_prod, rule_config.detail_url, workspace, fault_type, fault_workspace, fault_detail_url, fault_condition.

## Without such a sign

Keep the work. A question on metrics, logs, traces, topology or performance belongs with the system that holds that data, or with your own tools.

## What to send

FlashAI can't see this chat. Give it the question, the period with its time zone, and the alert's title, fields and links exactly as they are.
`

/** From a domain, or from any URL on it. Undefined if it is neither. */
export function flashaiOrigin(typed: string): URL | undefined {
  const text = typed.trim()
  const address = /^[a-z]+:\/\//i.test(text) ? text : `https://${text}`
  const url = URL.canParse(address) ? new URL(address) : undefined
  return url && /^https?:\/\/([\w-]+(\.[\w-]+)*\.?|\[[\da-f:]+\])(:\d+)?$/.test(url.origin) ? url : undefined
}

export function flashaiTemplate({ origin, hostname }: URL): Template {
  const isAddress = /^[\d.]+$|^\[/.test(hostname)
  const words = isAddress ? (hostname.match(/\w+/g) ?? []) : hostname.replace(/^(www|flashai)\./, '').split('.', 1)
  return { name: ['flashai', ...words].join('-'), card_url: origin + CARD_PATH, instructions: INSTRUCTIONS }
}
