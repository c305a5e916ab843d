import { counted, number, tr } from '../i18n'

export const t = {
  open: tr('Export…', '导出…'),
  title: tr('Export in place of applying', '导出而不应用'),
  format: tr('Format', '格式'),
  formats: { kubectl: tr('kubectl commands', 'kubectl 命令'), kustomize: tr('Kustomize patches', 'Kustomize 补丁') },
  download: tr('Download', '下载'),
  objects: (n: number) => tr(counted(n, 'object'), `${number(n)} 个对象`),
  nothing: tr('There is nothing to export.', '没有可导出的内容。'),
  leftOut: (n: number) => tr(`${counted(n, 'object')} left out`, `${number(n)} 个对象未导出`),
}
