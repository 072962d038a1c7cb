import { useLayoutEffect, useRef, type ComponentProps } from 'react'
import { classes } from '@/lib/classes'
import { isSubmitKey } from '@/lib/keys'

type Props = Omit<ComponentProps<'textarea'>, 'ref'> & { value: string; focusOnMount?: boolean }

/** Grows with its text. Enter submits its form, except on a touch keyboard, which has no Shift+Enter. */
export function GrowingTextarea({ className, focusOnMount, onKeyDown, ...props }: Props) {
  const ref = useRef<HTMLTextAreaElement>(null)

  useLayoutEffect(() => {
    const area = ref.current
    if (!area) return
    area.style.height = 'auto'
    if (props.value) area.style.height = `${area.scrollHeight}px`
  }, [props.value])

  useLayoutEffect(() => {
    const area = ref.current
    if (!area || !focusOnMount || isTouchScreen()) return
    area.focus()
    area.setSelectionRange(area.value.length, area.value.length)
  }, [focusOnMount])

  return (
    <textarea
      ref={ref}
      rows={1}
      className={classes('block max-h-[35dvh] w-full resize-none', className)}
      onKeyDown={(event) => {
        onKeyDown?.(event)
        if (!isSubmitKey(event.nativeEvent) || isTouchScreen()) return
        event.preventDefault()
        event.currentTarget.form?.requestSubmit()
      }}
      {...props}
    />
  )
}

function isTouchScreen(): boolean {
  return matchMedia('(pointer: coarse)').matches
}
