import { Modal, type ModalProps } from '@mantine/core'
import { useEffect, useState } from 'react'
import { OutageNotice } from './OutageNotice'

/** A dialog that is open for as long as it is mounted. It then gives the keyboard's focus back. */
export function Dialog({ children, ...props }: Omit<ModalProps, 'opened'>) {
  const [opener] = useState(document.activeElement as HTMLElement | null)
  useEffect(() => () => opener?.focus(), [opener])
  return (
    <Modal opened size={760} {...props}>
      <OutageNotice />
      {children}
    </Modal>
  )
}
