import { FileUp, FolderUp, Plus } from 'lucide-react'
import { useRef, type ChangeEvent } from 'react'
import { useTranslation } from 'react-i18next'
import { IconButton } from '@/ui/Button'
import { Menu, MenuGroup, MenuItem } from '@/ui/Menu'
import { pickedFolders, type Offer } from './folders'

function chosen({ target }: ChangeEvent<HTMLInputElement>): File[] {
  const files = [...(target.files ?? [])]
  // Or choosing the same again would change nothing.
  target.value = ''
  return files
}

export function AttachMenu({ onOffer }: { onOffer: (offers: Offer[]) => void }) {
  const { t } = useTranslation()
  const filePicker = useRef<HTMLInputElement>(null)

  function pickFolder() {
    // Made on demand, so that the page has one file input for assistive tools and scripts to find.
    const picker = Object.assign(document.createElement('input'), { type: 'file', webkitdirectory: true })
    picker.addEventListener('change', () => onOffer(pickedFolders([...(picker.files ?? [])])))
    picker.click()
  }

  return (
    <>
      <input ref={filePicker} type="file" multiple hidden onChange={(event) => onOffer(chosen(event))} />
      <Menu
        trigger={
          <IconButton label={t('composer.attach')}>
            <Plus />
          </IconButton>
        }
      >
        <MenuGroup>
          <MenuItem onClick={() => filePicker.current?.click()}>
            <FileUp />
            {t('composer.uploadFiles')}
          </MenuItem>
          <MenuItem onClick={pickFolder}>
            <FolderUp />
            {t('composer.uploadFolder')}
          </MenuItem>
        </MenuGroup>
      </Menu>
    </>
  )
}
