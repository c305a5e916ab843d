import { counted, number, tr } from '../i18n'

export const t = {
  unit: (setting: string) => tr(`${setting}: unit`, `${setting}：单位`),
  count: tr('Count', '数量'),
  percent: tr('Percent', '百分比'),
  comesTo: (pods: number, of: number) =>
    tr(`${counted(pods, 'pod')} of ${number(of)}`, `${number(pods)} 个 Pod（共 ${number(of)} 个）`),
  isDefault: tr('Default', '默认值'),
  useDefault: (setting: string) => tr(`${setting}: return to the default`, `${setting}：恢复默认值`),
  step: (n: number) => tr(`Canary weight at step ${n}`, `第 ${n} 步的金丝雀权重`),
  addStep: tr('Add a canary step', '添加金丝雀步骤'),
  removeStep: (step: string) => tr(`Remove: ${step}`, `删除：${step}`),
  picture: tr('At the worst moment of a rollout', '滚动更新中最紧张的时刻'),
  noPicture: tr('There are no figures for the draft as it stands.', '草稿目前无法得出数字。'),
  excludes: (key: string, other: string) =>
    tr(
      `${key}. Exactly one of the two is above 0, so raising this sets “${other}” to 0.`,
      `${key}。两项中必须恰有一项大于 0，因此调高此项会将“${other}”设为 0。`,
    ),
  serving: (n: number) => tr(`${number(n)} serving at least`, `至少 ${number(n)} 个可用`),
  down: (n: number) => tr(`${number(n)} may be down`, `最多 ${number(n)} 个不可用`),
  extra: (n: number) => tr(`${number(n)} extra`, `额外 ${number(n)} 个`),
  scale: (n: number) => tr(`Each square stands for up to ${number(n)} pods.`, `每个方块最多代表 ${number(n)} 个 Pod。`),
  types: {
    RollingUpdate: tr('Replaces pods a few at a time.', '分批逐步替换 Pod。'),
    Recreate: tr('Stops every old pod, then starts the new ones.', '先停止所有旧 Pod，再启动新 Pod。'),
    OnDelete: tr('Replaces a pod only when you delete it.', '仅在手动删除 Pod 时才替换。'),
  } as Partial<Record<string, string>>,
}
