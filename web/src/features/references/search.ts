/** `ref` is `kind:id`, of the object that a new chat begins with. */
export function referenceSearch({ ref }: Record<string, unknown>): { ref?: string } {
  return { ref: typeof ref === 'string' ? ref : undefined }
}
