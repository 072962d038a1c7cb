import { useEffect, useEffectEvent, useState } from 'react'
import { droppedFolder, MAX_FOLDER_FILES, type Offer } from './folders'

/** Takes files and folders dropped anywhere on the page. Returns whether some are being dragged over it. */
export function useFileDrop(onDrop: (offers: Promise<Offer[]>) => void, folderLimit = MAX_FOLDER_FILES): boolean {
  const [dragging, setDragging] = useState(false)
  const drop = useEffectEvent(onDrop)

  useEffect(() => {
    const listening = new AbortController()
    // Each element that the pointer crosses fires its own enter and leave.
    let depth = 0
    function on(type: 'dragenter' | 'dragover' | 'dragleave' | 'drop', handle: (transfer: DataTransfer) => void) {
      const listener = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes('Files')) return
        event.preventDefault()
        handle(event.dataTransfer)
        setDragging(depth > 0)
      }
      window.addEventListener(type, listener, { signal: listening.signal })
    }
    on('dragenter', () => depth++)
    on('dragleave', () => (depth = Math.max(0, depth - 1)))
    on('dragover', (transfer) => (transfer.dropEffect = 'copy'))
    on('drop', (transfer) => {
      depth = 0
      // The items are gone once this handler returns.
      const offers = [...transfer.items].flatMap((item): Promise<Offer>[] => {
        const entry = item.webkitGetAsEntry()
        if (entry?.isDirectory) return [droppedFolder(entry as FileSystemDirectoryEntry, folderLimit)]
        const file = item.getAsFile()
        return file ? [Promise.resolve(file)] : []
      })
      drop(Promise.all(offers))
    })
    return () => listening.abort()
  }, [folderLimit])

  return dragging
}
