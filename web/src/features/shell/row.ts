export const SIDEBAR_ROW =
  'flex h-8 w-full items-center gap-2 rounded-lg px-2.5 text-left text-sm -outline-offset-2 hover:bg-hover ' +
  'aria-[current=page]:bg-hover aria-[current=page]:font-medium pointer-coarse:h-11'
