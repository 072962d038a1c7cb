export const FRAME =
  'relative rounded-2xl border border-edge bg-raised shadow-card has-[textarea:focus]:border-accent ' +
  'has-[textarea:focus]:ring-3 has-[textarea:focus]:ring-accent-soft'

export const TEXT_AREA = 'px-4 pt-3 pb-1 outline-none'

export const POPUP =
  'absolute inset-x-0 bottom-full z-10 mb-2 max-h-[min(19rem,36dvh)] scroll-py-1 overflow-y-auto rounded-xl border ' +
  'bg-raised p-1 shadow-popup'
