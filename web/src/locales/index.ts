import i18next from 'i18next'
import { initReactI18next } from 'react-i18next'
import type { Language } from '@/api/types'
import { browserStorage } from '@/lib/storage'
import { en, zh } from './catalogues'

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

export function startTranslations(): void {
  i18next.on('languageChanged', (language) => {
    document.documentElement.lang = language === 'zh' ? 'zh-CN' : 'en'
  })
  void i18next.use(initReactI18next).init({
    resources: { en: { translation: en }, zh: { translation: zh } },
    lng: supported(browserStorage.get('language') ?? navigator.language),
    initAsync: false,
    // React escapes what it renders.
    interpolation: { escapeValue: false },
  })
}

export function currentLanguage(): Language {
  return supported(i18next.language)
}

export function showLanguage(language: Language): void {
  browserStorage.set('language', language)
  void i18next.changeLanguage(language)
}
