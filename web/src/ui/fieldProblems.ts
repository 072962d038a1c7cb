/**
 * The server starts each complaint with the path of its field, and joins them with semicolons.
 * Null unless the message is about these fields.
 */
export function problemsByField<Field extends string>(message: string, fields: readonly Field[]) {
  const [before, ...parts] = message.split(new RegExp(`(?:^|; )(${fields.join('|')})(?:\\.[^:;]+)?: `))
  if (before || parts.length === 0) return null
  const problems: Partial<Record<Field, string>> = {}
  for (let index = 0; index < parts.length; index += 2) {
    const field = parts[index] as Field
    const sentence = parts[index + 1]?.replace(/^[a-z]/, (letter) => letter.toUpperCase())
    problems[field] = [problems[field], sentence].filter(Boolean).join('\n')
  }
  return problems
}
