type Key = Pick<KeyboardEvent, 'key' | 'keyCode' | 'isComposing' | 'shiftKey'>

/** Whether the key belongs to an input method. Safari ends the composition first, and leaves only key code 229. */
export function isComposing(event: Key): boolean {
  return event.isComposing || event.keyCode === 229
}

export function isSubmitKey(event: Key): boolean {
  return event.key === 'Enter' && !event.shiftKey && !isComposing(event)
}
