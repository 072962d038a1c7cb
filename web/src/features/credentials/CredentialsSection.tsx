import { useTranslation } from 'react-i18next'
import { joinDetails, Row, Rows, Section } from '@/features/settings/Section'
import { useCredentials } from './credentials'
import { RevokeButton, StatusBadge } from './marks'

/** All of the member's, since a chat may have asked for one for a resource that isn't in their lists. */
export function CredentialsSection() {
  const { t } = useTranslation()
  const none = <p className="px-4 py-6 text-center text-sm text-muted">{t('credentials.none')}</p>
  return (
    <Section title={t('credentials.title')} text={t('credentials.text')}>
      <Rows query={useCredentials()} empty={none}>
        {(credential) => (
          <Row
            key={credential.resource_id}
            title={credential.resource_name}
            badges={<StatusBadge status={credential.status} />}
            detail={joinDetails(t(`credentials.methods.${credential.method}`), credential.destination)}
          >
            <RevokeButton credential={credential} />
          </Row>
        )}
      </Rows>
    </Section>
  )
}
