import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { refresh } from '@/api/queries'
import type { Language } from '@/api/types'
import { setTheme, THEMES, useTheme } from '@/lib/theme'
import { currentLanguage, LANGUAGES, showLanguage } from '@/locales'
import { toastError } from '@/ui/Toasts'

function chooseLanguage(language: Language): void {
  call('me/update', { language }).then(async () => {
    await showLanguage(language)
    return refresh('me/get')
  }, toastError)
}

/** The props of the theme and language choices, which the user menu and the profile both offer. */
export function usePreferences() {
  const { t } = useTranslation()
  return {
    theme: {
      label: t('profile.theme'),
      options: THEMES.map((value) => ({ value, label: t(`profile.themes.${value}`) })),
      value: useTheme(),
      onChange: setTheme,
    },
    language: { label: t('profile.language'), options: LANGUAGES, value: currentLanguage(), onChange: chooseLanguage },
  }
}
