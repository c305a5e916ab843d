import { tr } from '../i18n'

export const t = {
  title: tr('Sign in to Berth', '登录 Berth'),
  tagline: tr('See where your pods will land, then make the change.', '先看清 Pod 会落在哪里，再动手修改。'),
  signIn: tr('Sign in', '登录'),
  withProvider: (name?: string) => tr(`Continue with ${name ?? 'single sign-on'}`, `使用${name ? ` ${name} ` : '单点'}登录`),
  or: tr('or', '或'),
  way: tr('How to sign in', '登录方式'),
  username: tr('Username', '用户名'),
  password: tr('Password', '密码'),
  berth: tr('Berth token', 'Berth 令牌'),
  berthHint: tr('What the command “berth token” prints.', '即 “berth token” 命令的输出。'),
  kubernetes: tr('Cluster token', '集群令牌'),
  kubernetesHint: tr('A Kubernetes bearer token. It is sent to that cluster alone.', 'Kubernetes 令牌，只会发送给该集群。'),
  clusterHint: tr('The name of its context.', '该集群的 context 名称。'),
  notAToken: tr('A token holds no such characters.', '令牌中不应包含这些字符。'),
  linkHint: tr(
    'On your own machine, open the link that “berth serve” printed.',
    '在本机使用时，直接打开 “berth serve” 输出的链接即可。',
  ),
  expired: tr('Your session has ended. Sign in again; your drafts are kept.', '会话已结束，请重新登录。草稿已保留。'),
}
