import { Modal, type ModalProps } from '@mantine/core'
import { useEffect, useState } from 'react'

/** A dialog that is open for as long as it is mounted. It then gives the keyboard's focus back. */
export function Dialog(props: Omit<ModalProps, 'opened'>) {
  const [opener] = useState(document.activeElement as HTMLElement | null)
  useEffect(() => () => opener?.focus(), [opener])
  return <Modal opened size={760} {...props} />
}
