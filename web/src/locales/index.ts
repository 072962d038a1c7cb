import i18next, { type BackendModule } from 'i18next'
import { initReactI18next } from 'react-i18next'
import type { Language } from '@/api/types'
import { browserStorage } from '@/lib/storage'
import type en from './en'

declare module 'i18next' {
  interface CustomTypeOptions {
    resources: { translation: typeof en }
  }
}

/** Each under its own name, so that it can be found from any other. */
export const LANGUAGES = [
  { value: 'en', label: 'English' },
  { value: 'zh', label: '中文' },
] as const satisfies { value: Language; label: string }[]

function supported(tag: string): Language {
  return tag.toLowerCase().startsWith('zh') ? 'zh' : 'en'
}

const CATALOGUES = { en: () => import('./en'), zh: () => import('./zh') }

/** A language is fetched when it is first shown. */
const onDemand: BackendModule = {
  type: 'backend',
  init() {},
  read(language, _namespace, done) {
    CATALOGUES[supported(language)]().then(
      (catalogue) => done(null, catalogue.default),
      (error: Error) => done(error, false),
    )
  },
}

export async function startTranslations(): Promise<void> {
  i18next.on('languageChanged', (language) => {
    document.documentElement.lang = language === 'zh' ? 'zh-CN' : 'en'
  })
  await i18next
    .use(onDemand)
    .use(initReactI18next)
    .init({
      fallbackLng: false,
      lng: supported(browserStorage.get('language') ?? navigator.language),
      initAsync: false,
      // React escapes what it renders.
      interpolation: { escapeValue: false },
    })
}

export function currentLanguage(): Language {
  return supported(i18next.language)
}

export async function showLanguage(language: Language): Promise<void> {
  browserStorage.set('language', language)
  await i18next.changeLanguage(language)
}
