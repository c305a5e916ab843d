package e2e

// statuses are a route's answers, in the order of the callers in rights_test.go: a stranger with no token, a user
// with no rights, a reader of everything, a namespace's editor in it and outside it, and an administrator.
type statuses [6]int

var (
	forAll            = statuses{200, 200, 200, 200, 200, 200}
	forUsers          = statuses{401, 200, 200, 200, 200, 200}
	forReaders        = statuses{401, 403, 200, 200, 403, 200}
	forEditors        = statuses{401, 403, 403, 200, 403, 200}
	forClusterReaders = statuses{401, 403, 200, 403, 403, 200}
	forAdmins         = statuses{401, 403, 403, 403, 403, 200}
	noSuchRename      = statuses{401, 403, 404, 403, 403, 404}
)

func always(status int) statuses { return statuses{status, status, status, status, status, status} }

// A routeRights says who may use a route. In a query or a body, $NS is the namespace that the caller aims at,
// $TARGET a bulk target there, and $BATCH a batch that has changed it.
type routeRights struct {
	want        statuses
	query, body string
	// kind is that of the object that the route is aimed at, if not Deployment.
	kind string
	// changes is set if the route changes the object: for the callers that may patch it, and no others.
	changes bool
	// writes marks any other route that a read-only server refuses.
	writes bool
	// endsToken is set if the caller cannot go on with the token that they sent.
	endsToken bool
}

const (
	someEdits   = "edits: [{verb: add, section: tolerations, rule: {key: added}}]"
	earlierEdit = "earlier"
	// A check of it would suggest the label that only those who may list nodes may see.
	mistypedManifest = "{apiVersion: v1, kind: Pod, metadata: {name: checked}, spec: {nodeSelector: {classifed: x}, containers: [{name: a, image: a}]}}"
)

// routeTable is keyed by a route as Swagger writes it, or for one object, by the action.
func routeTable() map[string]routeRights {
	table := map[string]routeRights{
		"GET /healthz":        {want: forAll},
		"GET /readyz":         {want: forAll},
		"GET /metrics":        {want: forAll},
		"GET /swagger/{file}": {want: forAll},
		"GET /assets/{file}":  {want: always(404)},
		"HEAD /assets/{file}": {want: always(404)},

		"GET /auth/methods":       {want: forAll},
		"POST /auth/login":        {want: always(401), body: "{username: $NS, password: wrong}"},
		"POST /auth/link":         {want: always(401), body: "{code: wrong}"},
		"GET /auth/oidc/login":    {want: always(302)},
		"GET /auth/oidc/callback": {want: always(302)},
		"POST /auth/oidc/finish":  {want: always(401), body: "{code: wrong, state: $NS}"},
		"GET /auth/me":            {want: forUsers},
		"POST /auth/logout":       {want: forUsers, endsToken: true},

		"GET /k8s/clusters":               {want: forUsers},
		"GET /k8s/presets":                {want: forUsers},
		"GET /k8s/findings":               {want: forUsers, query: "ns=$NS"},
		"POST /k8s/presets/{name}/expand": {want: forUsers, body: "{}"},

		"GET /k8s/cluster/{cluster}/kinds":      {want: forUsers},
		"GET /k8s/cluster/{cluster}/namespaces": {want: forUsers},
		"GET /k8s/cluster/{cluster}/workloads":  {want: forReaders, query: "ns=$NS"},
		"GET /k8s/cluster/{cluster}/edits":      {want: forReaders, query: "ns=$NS&batches=true"},
		"GET /k8s/cluster/{cluster}/findings":   {want: forReaders, query: "ns=$NS"},
		"GET /k8s/cluster/{cluster}/events":     {want: forReaders, query: "ns=$NS"},

		"GET /k8s/cluster/{cluster}/nodes":        {want: forClusterReaders},
		"GET /k8s/cluster/{cluster}/nodes/groups": {want: forClusterReaders, query: "label=zone"},
		"POST /k8s/cluster/{cluster}/whatif":      {want: forClusterReaders, body: "{action: drain, selector: classified}"},
		"GET /k8s/cluster/{cluster}/snapshot":     {want: forClusterReaders},
		"GET /k8s/cluster/{cluster}/suggestions":  {want: forUsers},
		"POST /k8s/cluster/{cluster}/check":       {want: forClusterReaders, query: "ns=$NS", body: mistypedManifest},

		// The walk's cluster has Karmada's kinds but not its controllers, so whoever is let in finds no such rename.
		"GET /k8s/cluster/{cluster}/karmada/policies":                        {want: forReaders, query: "ns=$NS"},
		"GET /k8s/cluster/{cluster}/karmada/members":                         {want: forClusterReaders},
		"GET /k8s/cluster/{cluster}/karmada/members/{name}/rename":           {want: noSuchRename},
		"POST /k8s/cluster/{cluster}/karmada/members/{name}/rename":          {want: noSuchRename, writes: true, body: "{to: other}"},
		"POST /k8s/cluster/{cluster}/karmada/members/{name}/rename/rollback": {want: noSuchRename, writes: true},

		// A bulk route answers for each target in a row of its own.
		"POST /k8s/bulk/plan":   {want: forReaders, body: "{clusters: [sandbox], ns: $NS, " + someEdits + "}"},
		"POST /k8s/bulk/export": {want: forUsers, body: "{targets: [$TARGET], " + someEdits + "}"},
		"POST /k8s/bulk/apply":  {want: forUsers, changes: true, body: "{batch: next-$BATCH, wave: 0, targets: [$TARGET], " + someEdits + "}"},
		"POST /k8s/bulk/undo":   {want: forUsers, changes: true, body: "{batch: $BATCH, wave: 0, targets: [$TARGET]}"},

		"GET /k8s/bulk/batches":                 {want: forUsers},
		"GET /k8s/bulk/batches/{batch}":         {want: statuses{401, 404, 200, 200, 404, 200}},
		"POST /k8s/bulk/batches/{batch}/cancel": {want: statuses{401, 404, 403, 200, 404, 200}, writes: true},

		"GET get_scheduling":      {want: forReaders},
		"GET copy_scheduling":     {want: forReaders},
		"GET list_history":        {want: forReaders},
		"GET list_presets":        {want: forReaders},
		"POST edit_scheduling":    {want: forEditors, changes: true, body: "{" + someEdits + "}"},
		"POST preview_scheduling": {want: forReaders, body: "{" + someEdits + "}"},
		"POST draft_scheduling":   {want: forReaders, body: "{" + someEdits + "}"},
		"POST undo_scheduling":    {want: forEditors, changes: true, body: "{}"},
	}
	for section, rows := range sectionRows {
		read, write := forReaders, forEditors
		if rows.kind == "Node" {
			read, write = forClusterReaders, forAdmins
		}
		table["GET list_"+section] = routeRights{want: read, kind: rows.kind}
		for verb, body := range map[string]string{"add": rows.changed, "update": rows.changed, "delete": rows.held} {
			table["POST "+verb+"_"+section] = routeRights{want: write, kind: rows.kind, changes: true, query: "confirm=true", body: body}
		}
	}
	return table
}

// sectionRows selects a row that the walk's objects hold, and gives a changed form of it.
var sectionRows = map[string]struct {
	held, changed string
	kind          string
}{
	"tolerations":         {held: "{key: held}", changed: "{key: held, value: other}"},
	"node_selector":       {held: "{key: held}", changed: "{key: held, value: other}"},
	"node_affinity":       {held: "{key: held}", changed: "{key: held, operator: DoesNotExist}"},
	"pod_affinity":        {held: "{topologyKey: held}", changed: "{topologyKey: held, self: true}"},
	"pod_anti_affinity":   {held: "{topologyKey: held}", changed: "{topologyKey: held, self: true}"},
	"topology_spread":     {held: "{topologyKey: held}", changed: "{topologyKey: held, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, self: true}"},
	"pod_settings":        {held: "{key: schedulerName}", changed: "{key: schedulerName, value: other}"},
	"rollout":             {held: "{key: maxSurge}", changed: "{key: maxSurge, value: 8}"},
	"labels":              {held: "{key: held}", changed: "{key: held, value: other}", kind: "Node"},
	"cluster_tolerations": {held: "{key: held}", changed: "{key: held, value: other}", kind: "PropagationPolicy"},
	"cluster_affinity":    {held: "{key: held}", changed: "{key: held, operator: DoesNotExist}", kind: "PropagationPolicy"},
	"cluster_weights":     {held: "{cluster: member}", changed: "{cluster: member, weight: 8}", kind: "PropagationPolicy"},
	"node_settings":       {held: "{key: unschedulable}", changed: "{key: unschedulable, value: false}", kind: "Node"},
	"taints":              {held: "{key: held}", changed: "{key: held, effect: PreferNoSchedule}", kind: "Node"},
}

const (
	heldNodeSpec   = "spec: {unschedulable: true, taints: [{key: held, effect: NoSchedule}]}"
	heldPolicySpec = `spec: {placement: {clusterTolerations: [{key: held}], clusterAffinity: {labelSelector: {matchExpressions: [{key: held, operator: Exists}]}},
		replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted,
		weightPreference: {staticWeightList: [{targetCluster: {clusterNames: [member]}, weight: 7}]}}}}`
	heldSpec    = "strategy: {rollingUpdate: {maxSurge: 7}}"
	heldPodSpec = `tolerations: [{key: held}], nodeSelector: {held: x}, schedulerName: held,
		topologySpreadConstraints: [{topologyKey: held, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}], affinity: {
		nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: held, operator: Exists}]}]}},
		podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: held, labelSelector: {}}]},
		podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: held, labelSelector: {}}]}}`
)
