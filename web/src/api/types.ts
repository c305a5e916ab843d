import type { components } from './schema'

export type Schemas = components['schemas']

export type Change = Schemas['Change']
export type Draft = Schemas['Draft']
export type DraftRow = Schemas['DraftRow']
export type Edit = Schemas['Edit']
export type Finding = Schemas['Finding']
export type Fix = Schemas['Fix']
export type LabelSelector = Schemas['LabelSelector']
export type Manager = Schemas['Manager']
export type Rebased = Schemas['Rebased']
export type Rejection = Schemas['Rejection']
export type Result = Schemas['Result']
export type Rule = Schemas['Rule']
export type Scheduling = Schemas['Scheduling']
export type SectionName = keyof Schemas['Sections']
export type Severity = Finding['severity']
export type Warning = Schemas['Warning']
export type Workload = Schemas['Workload']

/** One object in one cluster. The group is "core" for the core group, and ns is "-" where there is none. */
export interface Target {
  cluster: string
  group: string
  version: string
  kind: string
  ns: string
  name: string
}
