import { counted, language, number, tr } from '../i18n'

export const t = {
  title: tr('Findings', '风险'),
  hint: tr('What is at risk today, proven on the real nodes, worst first.', '基于真实节点验证的当前风险，最严重的在前。'),
  download: tr('Download CSV', '下载 CSV'),
  scope: tr('Clusters', '集群'),
  scopes: { one: tr('This cluster', '当前集群'), all: tr('All clusters', '所有集群') },
  severity: tr('Severity', '严重程度'),
  anySeverity: tr('All', '全部'),
  severities: { error: tr('Error', '错误'), warning: tr('Warning', '警告'), info: tr('Info', '提示') },
  counts: {
    error: (n: number) => tr(counted(n, 'error'), `${number(n)} 个错误`),
    warning: (n: number) => tr(counted(n, 'warning'), `${number(n)} 个警告`),
    info: (n: number) => tr(`${number(n)} info`, `${number(n)} 个提示`),
  },
  onlyOf: (workload: string) => tr(`Only the findings of ${workload} are shown.`, `仅显示 ${workload} 的风险。`),
  showAll: tr('Show all', '显示全部'),
  checked(workloads: number, at: number) {
    const time = new Date(at).toLocaleTimeString(language)
    return tr(`${counted(workloads, 'workload')} checked at ${time}`, `${time} 检查了 ${number(workloads)} 个工作负载`)
  },
  silenced: (n: number) => tr(`${counted(n, 'finding')} silenced`, `${number(n)} 项风险已忽略`),
  checking: tr('Checking…', '正在检查…'),
  checkAgain: tr('Check again', '重新检查'),
  none: tr('No findings', '没有发现风险'),
  noMatch: tr('No findings match these filters', '没有符合筛选条件的风险'),
  incomplete: tr('Not everything could be checked', '部分内容未能检查'),
  incompleteHint: tr(
    'There are no findings in the rest. What is missing is said above.',
    '其余部分没有发现风险。未能检查的内容见上方说明。',
  ),
  wrong: tr('What is wrong', '问题'),
  fix: tr('Best fix', '最佳修复方案'),
  noFix: tr('No edit was found that fixes this.', '未找到可修复此问题的修改。'),
  otherFixes: (n: number) => tr(counted(n, 'other fix', 'other fixes'), `另有 ${number(n)} 个方案`),
  fixAll: (n: number) => tr(`Fix all ${number(n)}…`, `修复全部 ${number(n)} 项…`),
  silence: tr('To silence a finding', '如何忽略某项风险'),
  silenceHint: tr(
    'If a risk is accepted, annotate the workload with the finding’s code, or with several and commas between them.',
    '如果可以接受某项风险，请为工作负载添加注解，值为该风险的代码；多个代码用逗号分隔。',
  ),
  back: tr('← Findings', '← 风险'),
  planTitle: (title: string) => tr(`Fix all: ${title}`, `全部修复：${title}`),
  planHint: tr(
    'Each workload gets its own best fix. Nothing is written until you apply the plan.',
    '每个工作负载采用各自的最佳修复方案。应用计划之前不会写入任何内容。',
  ),
  plan: tr('The plan', '计划'),
  planAgain: tr('Plan again', '重新生成计划'),
  unfixed: (n: number) =>
    tr(
      `The plan leaves out ${counted(n, 'finding')} for which no edit was found.`,
      `有 ${number(n)} 项风险未找到可用的修改，未列入计划。`,
    ),
  firstOnly: (taken: number, of: number) =>
    tr(
      `One batch takes the first ${number(taken)} of ${number(of)} findings. Plan again after it, or narrow the filters.`,
      `一个批次只处理 ${number(of)} 项风险中的前 ${number(taken)} 项。完成后请重新生成计划，或缩小筛选范围。`,
    ),
  nothingToPlan: tr('There is nothing to plan', '没有可列入计划的内容'),
}
