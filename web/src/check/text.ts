import { number, tr } from '../i18n'

export const t = {
  title: tr('Check manifests', '检查清单'),
  hint: tr(
    'Paste rendered YAML or JSON, and see what applying it all together would bring. Nothing is written or kept.',
    '粘贴渲染后的 YAML 或 JSON，查看一并应用它们会带来什么。不会写入或保存任何内容。',
  ),
  manifests: tr('Manifests', '清单'),
  placeholder: tr('The output of helm template or kustomize build', 'helm template 或 kustomize build 的输出'),
  namespace: tr('Namespace of manifests that name none', '未指定命名空间的清单所用的命名空间'),
  all: tr('Also show what these workloads have already', '同时显示这些工作负载已有的风险'),
  open: tr('Open a file', '打开文件'),
  check: tr('Check', '检查'),
  result: tr('Result', '结果'),
  edited: tr('The manifests have changed since this check.', '清单在这次检查之后有改动。'),
  columns: [tr('Line', '行'), tr('Workload', '工作负载'), tr('What would happen', '会发生什么'), tr('Fix', '修复')],
  line: (line: number) => tr(`Line ${number(line)}`, `第 ${number(line)} 行`),
  existing: tr('Already so', '已经如此'),
}
