import { counted, number, tr } from '../i18n'

export const t = {
  open: tr('Export…', '导出…'),
  title: tr('Export in place of applying', '导出而不应用'),
  format: tr('Format', '格式'),
  formats: {
    kubectl: tr('kubectl commands', 'kubectl 命令'),
    kustomize: tr('Kustomize patches', 'Kustomize 补丁'),
    helm: tr('Helm values', 'Helm values'),
  },
  key: tr('Key in the chart’s values', 'chart values 中的键'),
  keyHint: tr(
    'Such as controller or server.worker; empty for the top level. {name} and {template} stand for each workload’s.',
    '例如 controller 或 server.worker；留空表示顶层。{name} 和 {template} 代表各工作负载的名称和模板。',
  ),
  download: tr('Download all (.zip)', '全部下载（.zip）'),
  objects: (n: number) => tr(counted(n, 'object'), `${number(n)} 个对象`),
  nothing: tr('There is nothing to export.', '没有可导出的内容。'),
  evicts: tr('These files delete running pods', '这些文件会删除运行中的 Pod'),
  warnings: tr('Before you use these files', '使用这些文件之前'),
  leftOut: (n: number) => tr(`${counted(n, 'object')} left out`, `${number(n)} 个对象未导出`),
  moreLines: (n: number) => tr(`and ${number(n)} more`, `另有 ${number(n)} 条`),
  moreFiles: (n: number) => tr(`The download has ${counted(n, 'more file')}.`, `下载中另有 ${number(n)} 个文件。`),
  transformers: tr(
    'For an overlay with namePrefix or nameSuffix, the download has each of these as transformers.yaml too.',
    '若 overlay 使用 namePrefix 或 nameSuffix，请改用下载中对应的 transformers.yaml。',
  ),
}
