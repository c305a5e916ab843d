import { Stack } from '@mantine/core'
import { PageHead } from '../common/PageHead'
import { Attention, BatchesPanel } from './BatchesPanel'
import classes from './changes.module.css'
import { EditsPanel } from './EditsPanel'
import { t } from './text'

export default function ChangesPage() {
  return (
    <Stack>
      <PageHead title={t.title} hint={t.hint} />
      <Attention />
      <div className={classes.columns}>
        <BatchesPanel />
        <EditsPanel />
      </div>
    </Stack>
  )
}
