import { useEffect, useEffectEvent, useState } from 'react'

/** Takes files dropped anywhere on the page. Returns whether some are being dragged over it. */
export function useFileDrop(onDrop: (files: File[], folderNames: string[]) => void): boolean {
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
      const files: File[] = []
      const folderNames: string[] = []
      for (const item of transfer.items) {
        const file = item.getAsFile()
        if (file && item.webkitGetAsEntry()?.isDirectory) folderNames.push(file.name)
        else if (file) files.push(file)
      }
      drop(files, folderNames)
    })
    return () => listening.abort()
  }, [])

  return dragging
}
