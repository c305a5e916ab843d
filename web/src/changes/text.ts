import { counted, number, tr } from '../i18n'

const applying = tr('Applying', '正在应用')
const undone = tr('Undone', '已撤销')

/** The words that name a batch's targets take their noun, in English and in Chinese. */
const words = (noun: string, zh: string) => ({
  title: tr('Changes', '变更记录'),
  hint: tr(
    'What was changed with Berth in this cluster: by whom, when and why.',
    '此集群中通过 Berth 所做的修改：由谁、何时、为何。',
  ),
  attention: tr('Needs attention', '需要关注'),
  attentionHint: tr('Batches that are running, or that stopped with work left', '正在执行或尚未完成的批次'),
  batches: tr('Finished batches', '已结束的批次'),
  batchesHint: tr('Open one to see its rows, or to undo it', '打开批次可查看明细或撤销'),
  noBatches: tr('No finished batches', '没有已结束的批次'),
  noBatchesHint: tr('Each bulk change is recorded as a batch.', '每次批量修改都会记录为一个批次。'),
  scope: (n: number, clusters: string[]) =>
    tr(`${counted(n, noun)} in ${clusters.join(', ')}`, `${clusters.join('、')} 中的 ${number(n)} 个${zh}`),
  edits: tr('Single edits', '单项修改'),
  editsHint: tr('Each object keeps its last ten', '每个对象保留最近十次修改'),
  search: tr('Search names and reasons', '搜索名称或修改原因'),
  author: tr('Made by', '修改人'),
  anyone: tr('By anyone', '所有修改人'),
  withBatches: tr('Include the edits that batches made', '包含批次中的修改'),
  noMatch: tr('No edit matches these filters', '没有符合筛选条件的修改'),
  someHidden: tr('Edits of objects that you may not list are left out.', '你无权列出的对象，其修改不会显示。'),
  back: tr('← All changes', '← 全部变更'),
  batch: (id: string) => tr(`Batch ${id}`, `批次 ${id}`),
  states: {
    apply: { running: applying, done: tr('Finished', '已完成'), incomplete: tr('Incomplete', '未完成'), undone },
    undo: { running: tr('Undoing', '正在撤销'), done: undone, incomplete: tr('Undo incomplete', '撤销未完成'), undone },
  },
  progress: tr('Progress', '进度'),
  settled: (settled: number, total: number) =>
    tr(`${number(settled)} of ${number(total)} settled`, `已处理 ${number(settled)} / ${number(total)}`),
  waveOf: (wave: number, waves: number) => tr(`wave ${wave} of ${waves}`, `第 ${wave} / ${waves} 波`),
  goesOn: tr(
    'It goes on in the server if you close this tab, for as long as the session that started it lasts.',
    '关闭此标签页后任务仍会在服务器上继续，直到发起者的登录到期。',
  ),
  left(failed: number, unfinished: number) {
    const parts = [
      failed > 0 && tr(`${counted(failed, noun)} failed`, `${number(failed)} 个${zh}失败`),
      unfinished > 0 && tr(`${counted(unfinished, noun)} still to finish`, `${number(unfinished)} 个${zh}尚未完成`),
    ]
    return parts.filter(Boolean).join(tr(', ', '，'))
  },
  leftHint: tr('What was written stays. Going on changes nothing twice.', '已写入的内容会保留。继续执行不会重复修改。'),
  reverted: (n: number) =>
    tr(
      `In ${counted(n, noun)}, what was written has since been reverted. This batch does not write it again.`,
      `${number(n)} 个${zh}中写入的内容已被还原，此批次不会再次写入。`,
    ),
  hidden: (n: number) =>
    tr(
      `This page leaves out ${counted(n, noun)} that you may not see, or whose cluster does not answer.`,
      `另有 ${number(n)} 个${zh}因你无权查看或集群没有响应而未显示。`,
    ),
  what: tr('What it changes', '修改内容'),
  ownEdits: tr('Each workload has edits of its own, which its row shows.', '每个工作负载有各自的修改，见其所在行。'),
  onlyUndo: tr(
    'Only this batch’s undo is recorded. Each workload’s history has what it changed.',
    '此批次只记录了撤销操作，修改内容见各工作负载的历史。',
  ),
  who: tr('Who, when and why', '操作记录'),
  jobs: {
    apply: { first: tr('Started', '开始执行'), again: tr('Resumed', '继续执行') },
    undo: { first: tr('Undo started', '开始撤销'), again: tr('Undo resumed', '继续撤销') },
  },
  undo: tr('Undo the batch…', '撤销整批…'),
  resume: tr('Resume…', '继续…'),
  retryAll: tr('Retry and go on…', '重试并继续…'),
  skipFailed: (n: number) => tr(`Skip ${number(n)} failed and go on…`, `跳过失败的 ${number(n)} 项并继续…`),
  retry: tr('Retry…', '重试…'),
  retryRow: (name: string) => tr(`Retry ${name}`, `重试 ${name}`),
  skip: tr('Skip…', '跳过…'),
  skipRow: (name: string) => tr(`Skip ${name}`, `跳过 ${name}`),
  orders: {
    resume: {
      title: tr('Go on with the batch', '继续执行此批次'),
      hint: tr(
        `The ${noun}s that failed are tried again, and those not started follow.`,
        `失败的${zh}将重试，随后处理尚未开始的。`,
      ),
    },
    retry: {
      title: tr('Retry', '重试'),
      hint: tr(`Only this ${noun} is tried again.`, `仅重试此${zh}。`),
    },
    skip: {
      title: tr('Skip and go on', '跳过并继续'),
      hint: tr(
        `The batch goes on with the rest. What it has written to a skipped ${noun} stays, and you can retry it later.`,
        `批次将继续处理其余${zh}。已写入被跳过项的内容会保留，之后仍可重试。`,
      ),
    },
    undo: {
      title: tr('Undo the batch', '撤销整批'),
      hint: tr(
        `Each ${noun} that this batch changed gets its earlier rules back, in waves. Its pods may restart again.`,
        `此批次修改过的每个${zh}都将逐波恢复原有规则，其 Pod 可能再次重启。`,
      ),
    },
  },
})

export const t = words('workload', '工作负载')

const forNodes = words('node', '节点')

/** A list of batches does not say what their targets are. */
export const forAny = words('object', '对象')

export const wordsFor = (nodes: boolean) => (nodes ? forNodes : t)
