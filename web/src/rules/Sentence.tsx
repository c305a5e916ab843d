import type { Edit } from '../api/types'
import { Literal } from '../common/Literal'
import { Tag, type Tone } from '../common/Tag'
import type { Phrase } from './phrase'
import { editWords } from './sentences'
import { t } from './text'

export function Sentence({ words }: { words: Phrase }) {
  return words.map((word, i) => (typeof word === 'string' ? word : <Literal key={i}>{word.literal}</Literal>))
}

const tones: Record<Edit['verb'], Tone> = { add: 'good', update: 'info', delete: 'danger' }

/** An edit, as its verb and the sentence of its rule. */
export function EditSentence({ edit }: { edit: Edit }) {
  // A setting of a rollout or a node always has a value, so adding one changes it.
  const verb = ['rollout', 'node_settings'].includes(edit.section) && edit.verb === 'add' ? 'update' : edit.verb
  return (
    <span>
      <Tag tone={tones[verb]}>{edit.ifPresent ? t.ifPresent(t.verbs[verb]) : t.verbs[verb]}</Tag>{' '}
      <Sentence words={editWords(edit)} />
    </span>
  )
}
