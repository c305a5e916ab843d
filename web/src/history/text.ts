import { tr } from '../i18n'

export const t = {
  title: tr('History', '历史'),
  hint: tr('The last ten edits made with Berth, kept on the object', '通过 Berth 进行的最近十次修改，保存在对象上'),
  empty: tr('No edits yet', '还没有修改记录'),
  emptyHint: tr('Changes made with other tools are not listed.', '通过其他工具进行的修改不会列出。'),
  changes: (version: string) => tr(`What changed (Berth ${version})`, `查看变更内容（Berth ${version}）`),
  nothingToUndo: tr('This has been taken back already. There is nothing to write.', '这次修改已被还原，无需写入。'),
  undone: tr('Undone', '已撤销'),
  isUndo: tr('An undo', '撤销操作'),
  batch: (id: string) => tr(`Batch ${id}`, `批次 ${id}`),
  undo: tr('Undo…', '撤销…'),
  undoTitle: (name: string) => tr(`Undo this change to ${name}`, `撤销对 ${name} 的这次修改`),
  undoIn: (cluster: string) => tr(`Undo in ${cluster}`, `在 ${cluster} 中撤销`),
}
