/** So that another member's change to the rest survives, and the audit log names what did change. */
export function changedOnly<Fields extends object>(fields: Fields, before: object): Partial<Fields> {
  const changed = Object.entries(fields).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name as keyof typeof before]),
  )
  return Object.fromEntries(changed) as Partial<Fields>
}
