export const FRAME =
  'relative rounded-2xl border border-edge bg-raised shadow-card has-[textarea:focus]:border-accent ' +
  'has-[textarea:focus]:ring-3 has-[textarea:focus]:ring-accent-soft'

export const TEXT_AREA = 'px-4 pt-3 pb-1 outline-none'
