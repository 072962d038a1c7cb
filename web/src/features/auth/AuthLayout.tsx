import { Languages } from 'lucide-react'
import type { ReactNode } from 'react'
import { usePageTitle } from '@/lib/hooks'
import { currentLanguage, LANGUAGES, showLanguage } from '@/locales'
import { Button } from '@/ui/Button'
import { Logo } from '@/ui/Logo'

export function AuthLayout({ title, text, children }: { title: string; text?: string; children?: ReactNode }) {
  usePageTitle(title)
  return (
    <main className="flex min-h-dvh flex-col items-center justify-center gap-6 bg-sunken px-4 py-8">
      <Logo />
      <div className="card w-full max-w-sm p-6">
        <h1 className="text-lg font-semibold tracking-tight wrap-anywhere">{title}</h1>
        {text && <p className="mt-1 text-sm text-muted">{text}</p>}
        {children && <div className="mt-5">{children}</div>}
      </div>
      {LANGUAGES.filter(({ value }) => value !== currentLanguage()).map(({ value, label }) => (
        <Button key={value} variant="ghost" lang={value} onClick={() => void showLanguage(value)}>
          <Languages />
          {label}
        </Button>
      ))}
    </main>
  )
}
