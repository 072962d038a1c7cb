import { Link, type LinkProps } from '@tanstack/react-router'

export function PageTabs(props: { label: string; tabs: { to: LinkProps['to']; title: string; exact?: boolean }[] }) {
  return (
    <nav aria-label={props.label} className="grid grid-cols-3 gap-1 sm:flex sm:flex-wrap">
      {props.tabs.map(({ to, title, exact = false }) => (
        <Link
          key={to}
          to={to}
          activeOptions={{ exact, includeSearch: false }}
          className="rounded-lg px-1 py-1.5 sm:px-3 text-center text-sm font-medium text-muted hover:text-ink aria-[current=page]:bg-hover aria-[current=page]:text-ink max-sm:border pointer-coarse:py-2.5"
        >
          {title}
        </Link>
      ))}
    </nav>
  )
}
