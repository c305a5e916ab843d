import { Button } from '@mantine/core'
import { useClipboard } from '@mantine/hooks'
import { Check, Copy } from 'lucide-react'
import { t } from './text'

export function CopyButton({ text }: { text: string }) {
  const { copied, copy } = useClipboard()
  return (
    <Button
      ml="auto"
      variant="default"
      size="compact-xs"
      leftSection={copied ? <Check size={12} /> : <Copy size={12} />}
      onClick={() => copy(text)}
    >
      {copied ? t.copied : t.copy}
    </Button>
  )
}
