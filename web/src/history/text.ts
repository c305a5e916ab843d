import { tr } from '../i18n'

export const t = {
  title: tr('History', '历史'),
  hint: tr('The last ten edits made with Berth, kept on the object', '通过 Berth 进行的最近十次修改，保存在对象上'),
  empty: tr('No edits yet', '还没有修改记录'),
  emptyHint: tr('Changes made with other tools are not listed.', '通过其他工具进行的修改不会列出。'),
  changes: tr('What changed', '查看变更内容'),
  undone: tr('Undone', '已撤销'),
  isUndo: tr('An undo', '撤销操作'),
  batch: (id: string) => tr(`Bulk change ${id}`, `批量修改 ${id}`),
  undo: tr('Undo…', '撤销…'),
  undoTitle: (name: string) => tr(`Undo this change to ${name}`, `撤销对 ${name} 的这次修改`),
  undoIn: (cluster: string) => tr(`Undo in ${cluster}`, `在 ${cluster} 中撤销`),
}
