export function Logo() {
  return (
    <span className="flex items-center gap-2 text-[15px] font-semibold tracking-tight">
      <img src="favicon.svg" alt="" className="size-6" />
      Midwatch
    </span>
  )
}
