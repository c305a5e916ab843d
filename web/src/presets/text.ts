import { tr } from '../i18n'

export const t = {
  open: tr('Use a preset…', '使用预设…'),
  title: tr('What do you want?', '你想达到什么效果？'),
  presets: tr('Presets', '预设'),
  optional: (title: string) => tr(`${title} (optional)`, `${title}（可选）`),
  leavesOthers: tr('Rules that it does not name stay as they are.', '未涉及的规则保持不变。'),
}
