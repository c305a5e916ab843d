# What the UI and the command line say where the API's message names a parameter or a route.
# A wording may leave arguments out by numbering the others, as in %[2]s. The UI's have their Chinese in zh-CN/clients.yaml.
formats:
  "%s; send it with confirm=true to go ahead":
    ui: "%s"
    cli: "%s; add --confirm to allow it"
  "renaming %s to %s suspends Karmada's scheduling for every member until it is done; send it with confirm=true to go ahead":
    ui: "renaming %s to %s suspends Karmada's scheduling for every member until it is done"
  "%s may not list these workloads; if you have rights in one namespace, name it with ns":
    ui: "%s may not list these workloads; if you have rights in one namespace, enter its name"
    cli: "%s may not list these workloads; if you have rights in one namespace, name it with --namespace"
  "needs the right to list pods; if you have it in one namespace, name that with ns":
    ui: "needs the right to list pods; if you have it in one namespace, enter its name"
    cli: "needs the right to list pods; if you have it in one namespace, name that with --namespace"
  "this %s has several pod templates; set template to one of %s, or to * for all":
    ui: "this %s has several pod templates (%s); choose one, or make the edit in every pod template"
    cli: "this %s has several pod templates; name one of %s with --template, or all with --template '*'"
  "this object has several pod templates; name one with template: %s":
    ui: "this object has several pod templates; choose one of %s"
    cli: "this object has several pod templates; name one with --template: %s"
  "this workload has no selector or pod labels of its own; send labelSelector":
    ui: "this workload has no selector or pod labels of its own; choose the pods by label"
    cli: "this workload has no selector or pod labels of its own; give the rule a POD_SELECTOR"
  "send either self or labelSelector, not both":
    ui: "choose its own pods or pods by label, not both"
    cli: "give either self or labelSelector, not both"
  "needs a labelSelector":
    ui: "needs pods to be chosen first"
  "%q is in labelSelector too, and the cluster would refuse every pod":
    ui: "%q is among the labels that choose the pods too, and the cluster would refuse every pod"
  "%q is in mismatchLabelKeys too":
    ui: "%q cannot have both the same value and another"
  "is required, unless operator is Exists":
    ui: "is required, unless any value is matched"
  "must be Exists when there is no key":
    ui: "must be any value when there is no key"
  "must be NoExecute when tolerationSeconds is set":
    ui: "must be NoExecute when seconds before eviction are given"
  "applies only with DoNotSchedule":
    ui: "applies only to a required spread"
  "applies only to setWeight":
    ui: "applies only to a canary weight"
  "%s applies only to the type RollingUpdate; set that first, or in the same request":
    ui: "%s applies only to the strategy RollingUpdate; choose that first"
    cli: "%s applies only to the strategy RollingUpdate; add --strategy RollingUpdate"
  "step %d does not set a weight; send %d to add a step at the end":
    ui: "that step does not set a weight; add a step at the end"
    cli: "step %d does not set a weight; give %d to add a step at the end"
  "%d %s rows match; send the id of one: %s":
    ui: "%[1]d rules under %[2]s match; say more of the one that you mean"
    cli: "%d %s rows match; say more of the one that you mean, or give its id in --edits: %s"
  "no %s row has the id %q; it may have changed, so list the section again":
    ui: "that rule under %[1]s has been changed or removed"
    cli: "no %s row has the id %q; it may have changed, and berth get shows the rows"
  "no %s row matches %q; list the section to see its rows":
    ui: "no rule under %s matches %q"
    cli: "no %s row matches %q; berth get shows the rows"
  "no term has the id %.80q; it may have changed, so read the terms again":
    ui: "that term has been changed or removed"
  "there is no required term %d; list the section to see its terms":
    ui: "that required term is gone"
    cli: "there is no required term %d; berth get shows the terms"
  "there is no term %d; send %d to open a new one":
    ui: "that term is gone"
    cli: "there is no term %d; give %d to open a new one"
  "preferred term %d has the weight %d; send that, or leave term out to open a new one":
    ui: "that preference has the weight %[2]d, which all its rules share"
    cli: "preferred term %d has the weight %d; give that, or leave term out to open a new one"
  "a required term has no weight; leave it out, or leave out termId to add a preference":
    ui: "a required term has no weight; add a preference instead"
  "is needed to say which row is meant, unless an id is sent":
    ui: "is needed to say which rule is meant"
    cli: "is needed to say which row is meant"
  "needs a rule that says which rows, with no id, or else an empty rule":
    ui: "say which rules are to be removed"
  "this would be a duplicate: another row has the same %s; update that row instead":
    ui: "there is such a rule already; edit that one instead"
    cli: "this would be a duplicate: another row has the same %s; add --overwrite to replace it"
  "cannot be changed in an update; delete this row and add the other":
    ui: "cannot be changed; remove this rule and add the other"
  "this %s has no %s section; it has %s":
    ui: "%[2]s does not apply to this %[1]s"
  "the undo would bring back an invalid %s row: %s":
    ui: "the undo would bring back an invalid rule under %s: %s"
  "the grouped terms of this node affinity cannot be added to another; replace the targets' rules, or leave node_affinity out":
    ui: "the grouped terms of this node affinity cannot be added to another; replace the targets' rules, or leave node affinity out"
  "the node controller sets the taint %s while a node is cordoned, and would take this back; set unschedulable in node_settings instead":
    ui: "the node controller sets the taint %s while a node is cordoned, and would take this back; cordon or uncordon the node instead"
    cli: "the node controller sets the taint %s while a node is cordoned, and would take this back; use --cordon or --uncordon instead"
  "this policy has no clusterAffinities; leave the group out":
    ui: "this policy has no affinity groups; leave the group empty"
  "this policy has several groups of members; set group to one of %s":
    ui: "this policy has several groups of members; under More options, enter one of %s"
  "does not go with cluster: a row names a member, or is a requirement":
    ui: "a rule names a member or chooses by label, not both"
  "is required, unless the row is a requirement: a key, an operator and values":
    ui: "is required, unless members are chosen by label"
  "spec.nodeSelector holds for the driver and the executors, and the operator allows no second one beside it; edit all templates at once, with template=*.":
    ui: "spec.nodeSelector holds for the driver and the executors, and the operator allows no second one beside it; add the rule to every pod template."
    cli: "spec.nodeSelector holds for the driver and the executors, and the operator allows no second one beside it; edit all templates at once, with --template '*'."
  "%q is not a workload kind; the cluster's /kinds lists them":
    ui: "%q is not a workload kind in this cluster"
    cli: "%q is not a workload kind in this cluster"
  "there is no cluster named %q; /k8s/clusters lists them":
    ui: "there is no cluster named %q"
    cli: "there is no cluster named %q"
  "must be name, ns, kind or pending, with - before it to reverse; not %q":
    ui: "the list cannot be sorted by %q"
    cli: "the list cannot be sorted by %q"
  "is missing: give a selector, nodes or each":
    ui: "choose nodes by label or by name, or ask about each in turn"
    cli: "is missing: name nodes after --lose or --drain, or give --each"
  "must name at least one cluster, unless targets are sent":
    ui: "choose at least one"
    cli: "must name at least one cluster"
  "a request may cover %d targets, and this one covers %d; narrow it down or send it in parts":
    ui: "a bulk change may cover %d objects, and this one covers %d; narrow it down"
    cli: "a bulk change may cover %d objects, and this one covers %d; narrow it down"
  "may hold %d items at most; send them in parts":
    ui: "may hold %d items at most"
    cli: "may hold %d items at most"
  "may hold %d for one pod template, and holds %d; send them in parts":
    ui: "may hold %d for one pod template, and holds %d; make the change in parts"
    cli: "may hold %d for one pod template, and holds %d; make the change in parts"
  "may come to %d KiB at most; send them in parts":
    ui: "may come to %d KiB at most; make the change in parts"
    cli: "may come to %d KiB at most; make the change in parts"
  "the body is over %d MiB; send the change in parts":
    ui: "this is over %d MiB; do it in parts"
    cli: "this is over %d MiB; do it in parts"
  "apart from its targets, the body is over %d MiB; send the change in parts":
    ui: "the edits are over %d MiB; make the change in parts"
    cli: "the edits are over %d MiB; make the change in parts"
  "the body did not arrive in time; send it again":
    ui: "the request did not reach Berth in time; try again"
    cli: "the request did not reach Berth in time; try again"
  "too many large requests are under way; nothing was done, so send this one again in a moment":
    ui: "Berth is busy with large requests; nothing was done, so try again in a moment"
    cli: "Berth is busy with large requests; nothing was done, so try again in a moment"
  "your groups have changed; send the request again":
    ui: "your groups have changed; try again"
    cli: "your groups have changed; try again"
  "send fewer manifests":
    ui: "check fewer manifests at a time"
    cli: "check fewer manifests at a time"
  "send the header Authorization: Bearer TOKEN, with a token from berth token or /auth/login":
    ui: "sign in first"
    cli: "set BERTH_TOKEN to a token from berth token"
  "the cluster %q did not confirm the write (%s), so it may have been stored; read the object again, or repeat the request with the same basis":
    ui: "the cluster %q did not confirm the write (%s), so it may have been stored; look at the object's history"
    cli: "the cluster %q did not confirm the write (%s), so it may have been stored; berth history shows whether it was"
  "No pod was deleted, because the controller has not taken up the change, and would make it again as it is. Send the request again.":
    ui: "No pod was deleted, because the controller has not taken up the change, and would make it again as it is. Try again in a moment."
    cli: "No pod was deleted, because the controller has not taken up the change, and would make it again as it is. Run the command again."
  "the record in %s is damaged (%.200s); restore it, or delete the batch's record and send its plan's rows as targets":
    ui: "the record in %s is damaged (%.200s); restore it, or undo each edit from its object's history"
    cli: "the record in %s is damaged (%.200s); restore it, or undo each object's edit with berth undo"
  "there is no record of a batch %.128q that you may see; for an older one, send its plan's rows as targets":
    ui: "there is no record of a batch %.128q that you may see; an older one's edits can be undone from each object's history"
    cli: "there is no record of a batch %.128q that you may see; an older one's edits can be undone object by object, with berth undo"
  "%s Correct that, or send the rename again to accept it.":
    ui: "%s Correct that, or resume the rename to accept it."
  "%s manages %s and would put the old name back, which deletes what is placed on the member. Suspend it until Git has the new name, and say so with gitOpsSuspended.":
    ui: "%s manages %s and would put the old name back, which deletes what is placed on the member. Suspend it until Git has the new name, and tick the box that says so."
  "The rename stopped at the step %q, past the point of no return; Karmada schedules nothing until it is sent again. %s":
    ui: "The rename stopped past the point of no return; Karmada schedules nothing until it is resumed. %[2]s"
  "The rename stopped at the step %q; Karmada schedules nothing until it is sent again or rolled back. %s":
    ui: "The rename stopped; Karmada schedules nothing until it is resumed or rolled back. %[2]s"
  "The rollback stopped at the step %q; Karmada schedules nothing until it is sent again. %s":
    ui: "The rollback stopped; Karmada schedules nothing until it is rolled back again. %[2]s"
  "Outgoing pods count towards the spread over %s, so a rollout can leave it uneven. Set matchLabelKeys: [%s] to count only the new ones.":
    ui: "Outgoing pods count towards the spread over %s, so a rollout can leave it uneven. Count only pods with the same value of %s."

# The label or the flag for each i18n.Name.
names:
  # The sections.
  tolerations: {ui: Tolerations}
  node_affinity: {ui: Node affinity}
  pod_affinity: {ui: Pod affinity}
  pod_anti_affinity: {ui: Pod anti-affinity}
  topology_spread: {ui: Topology spread}
  node_selector: {ui: Node selector}
  pod_settings: {ui: Pod settings}
  rollout: {ui: Rollout}
  taints: {ui: Taints}
  labels: {ui: Labels}
  node_settings: {ui: Cordon}
  cluster_tolerations: {ui: Member tolerations}
  cluster_affinity: {ui: Member affinity}
  cluster_weights: {ui: Member weights}
  # The fields of a rule.
  cluster: {ui: Member}
  effect: {ui: Effect}
  exclude: {ui: Choose members}
  field: {ui: Match the node's name}
  group: {ui: Affinity group}
  key: {ui: Key}
  labelSelector: {ui: Pods by label}
  matchLabelKeys: {ui: Only pods with the same value of}
  maxSkew: {ui: Largest difference}
  minDomains: {ui: Fewest groups to spread over}
  mismatchLabelKeys: {ui: Only pods with another value of}
  namespaceSelector: {ui: Namespaces by label}
  namespaces: {ui: Namespaces}
  nodeAffinityPolicy: {ui: Nodes that its affinity rules out}
  nodeTaintsPolicy: {ui: Nodes whose taints it does not tolerate}
  operator: {ui: Condition}
  self: {ui: Which pods}
  step: {ui: Canary step}
  term: {ui: Term}
  tolerationSeconds: {ui: Seconds before eviction}
  topologyKey: {ui: Nodes grouped by}
  value: {ui: Value}
  values: {ui: Values}
  weight: {ui: Weight}
  whenUnsatisfiable: {ui: Strength}
  # The other inputs.
  action: {ui: What happens to the nodes}
  add: {ui: Nodes to add, cli: --add}
  all: {ui: Removal}
  base: {ui: Draft}
  batch: {ui: Batch, cli: --batch}
  clusters: {ui: Clusters}
  code: {ui: Finding, cli: --code}
  each: {ui: Together or in turn, cli: --each}
  edits: {ui: Edits}
  kind: {ui: Kind}
  nodes: {ui: Nodes by name}
  ns: {ui: Namespace, cli: --namespace}
  page: {ui: Page}
  reason: {ui: Why, cli: --reason}
  references: {ui: Rules mention}
  replace: {ui: Replace the targets' rules}
  runningOn: {ui: Running on}
  sections: {ui: Rules to copy}
  selector: {ui: Labels}
  severity: {ui: Severity, cli: --severity}
  sort: {ui: Order}
  targets: {ui: Objects}
  template: {ui: Pod template, cli: --template}
  to: {ui: New name}
  wave: {ui: Size of a wave, cli: --wave}
  waveTimeout: {ui: Time to wait for a wave, cli: --wave-timeout}
