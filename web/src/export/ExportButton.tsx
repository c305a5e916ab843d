import { Button, Modal } from '@mantine/core'
import { lazy, Suspense, useState } from 'react'
import { Loading } from '../common/states'
import type { ExportProps } from './ExportPanel'
import { t } from './text'

const ExportPanel = lazy(() => import('./ExportPanel'))

/** Words a draft or a plan as files to run or to commit. */
export function ExportButton({ disabled, ...props }: ExportProps & { disabled?: boolean }) {
  const [open, setOpen] = useState(false)
  return (
    <>
      <Button variant="default" disabled={disabled} onClick={() => setOpen(true)}>
        {t.open}
      </Button>
      <Modal opened={open} onClose={() => setOpen(false)} size={840} title={t.title}>
        <Suspense fallback={<Loading rows={3} />}>
          <ExportPanel {...props} />
        </Suspense>
      </Modal>
    </>
  )
}
