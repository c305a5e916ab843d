import { Autocomplete, type AutocompleteProps } from '@mantine/core'
import { useDebouncedCallback } from '@mantine/hooks'
import { useState } from 'react'

type Props = Omit<AutocompleteProps, 'value' | 'onChange'> & { value: string; onChange: (value: string) => void }

/** A filter box that reports its text once typing pauses, and otherwise shows the value that it is given. */
export function SettledInput({ value, onChange, ...rest }: Props) {
  const [typed, setTyped] = useState<string>()
  const settle = useDebouncedCallback((text: string) => {
    onChange(text)
    setTyped(undefined)
  }, 200)
  const type = (text: string) => {
    setTyped(text)
    settle(text)
  }
  return <Autocomplete {...rest} value={typed ?? value} onChange={type} onBlur={() => settle.flush()} />
}

/** The props that give a filter box this width. On a phone, boxes fill their line. */
export const boxWidth = (width: number) => ({ w: { base: width * 0.75, xs: width }, flex: { base: '1 1 auto', xs: 'none' } })
