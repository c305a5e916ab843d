import { useMutation, type UseMutationOptions } from '@tanstack/react-query'
import { useRef } from 'react'
import type { Refusal } from './refusal'

/** A mutation that is not sent again while it is under way. isPending comes a moment too late to stop a second press. */
export function useWriteMutation<Data, Variables = void>(options: UseMutationOptions<Data, Refusal, Variables>) {
  const { mutateAsync, data, error, isError, isPending } = useMutation(options)
  const underWay = useRef(false)
  function mutate(variables: Variables) {
    if (underWay.current) return
    underWay.current = true
    const end = () => (underWay.current = false)
    mutateAsync(variables).then(end, end)
  }
  return { mutate, data, error, isError, isPending }
}
