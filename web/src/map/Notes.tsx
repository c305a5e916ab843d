import { Stack, Text, Title } from '@mantine/core'
import classes from './map.module.css'

/** The small print of an answer, such as what was not checked. */
export function Notes({ title, notes }: { title: string; notes: string[] }) {
  if (notes.length === 0) return null
  return (
    <Stack gap={2}>
      <Title order={3}>{title}</Title>
      {notes.map((note) => (
        <Text key={note} size="xs" c="dimmed" className={classes.clause}>
          {note}
        </Text>
      ))}
    </Stack>
  )
}
