import { Trash2 } from 'lucide-react'
import { useState } from 'react'
import { IconButton } from './Button'
import { FormDialog } from './Dialog'

/** A bin that asks before it acts. */
export function ConfirmButton(props: {
  label: string
  question: string
  consequence: string
  onConfirm: () => Promise<unknown>
}) {
  const [asking, setAsking] = useState(false)
  return (
    <>
      <IconButton label={props.label} onClick={() => setAsking(true)}>
        <Trash2 />
      </IconButton>
      {asking && (
        <FormDialog
          title={props.question}
          description={props.consequence}
          submitLabel={props.label}
          variant="danger"
          onSubmit={props.onConfirm}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  )
}
