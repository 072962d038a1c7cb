import { FileUp, FolderUp, Plus } from 'lucide-react'
import { useRef, type ChangeEvent, type ReactElement, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { IconButton } from '@/ui/Button'
import { Menu, MenuGroup, MenuItem } from '@/ui/Menu'
import { pickedFolders, type Offer } from './folders'

interface Props {
  onOffer: (offers: Offer[]) => void
  trigger?: ReactElement
  /** More items. */
  children?: ReactNode
}

export function AttachMenu({ onOffer, trigger, children }: Props) {
  const { t } = useTranslation()
  const picker = useRef<HTMLInputElement>(null)

  function pick({ folder }: { folder: boolean }) {
    if (!picker.current) return
    picker.current.webkitdirectory = folder
    picker.current.click()
  }

  function picked({ target }: ChangeEvent<HTMLInputElement>) {
    const files = [...(target.files ?? [])]
    // A phone's browser may give loose files even when it is asked for a folder.
    onOffer(files[0]?.webkitRelativePath ? pickedFolders(files) : files)
    // Or choosing the same again would change nothing.
    target.value = ''
  }

  return (
    <>
      <input ref={picker} type="file" multiple hidden onChange={picked} />
      <Menu
        trigger={
          trigger ?? (
            <IconButton label={t('composer.attach')}>
              <Plus />
            </IconButton>
          )
        }
      >
        <MenuGroup>
          <MenuItem onClick={() => pick({ folder: false })}>
            <FileUp />
            {t('composer.uploadFiles')}
          </MenuItem>
          <MenuItem onClick={() => pick({ folder: true })}>
            <FolderUp />
            {t('composer.uploadFolder')}
          </MenuItem>
          {children}
        </MenuGroup>
      </Menu>
    </>
  )
}
