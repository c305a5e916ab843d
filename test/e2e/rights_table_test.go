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
)

func always(status int) statuses { return statuses{status, status, status, status, status, status} }

// A routeRights says who may use a route. In a query or a body, $NS is the namespace that the caller aims at
// and $TARGET a bulk target there.
type routeRights struct {
	want        statuses
	query, body string
	// node aims an object's action at a Node, not a Deployment.
	node bool
	// changes is set if the route changes the object: for the callers that may patch it, and no others.
	changes bool
}

const (
	someEdits   = "edits: [{verb: add, section: tolerations, rule: {key: added}}]"
	earlierEdit = "earlier"
)

// routeTable is keyed by a route as Swagger writes it, or for one object, by the action.
func routeTable() map[string]routeRights {
	table := map[string]routeRights{
		"GET /healthz":        {want: forAll},
		"GET /swagger/{file}": {want: forAll},

		"GET /auth/methods":       {want: forAll},
		"POST /auth/login":        {want: always(401), body: "{username: $NS, password: wrong}"},
		"POST /auth/link":         {want: always(401), body: "{code: wrong}"},
		"GET /auth/oidc/login":    {want: always(302)},
		"GET /auth/oidc/callback": {want: always(302)},
		"POST /auth/oidc/finish":  {want: always(401), body: "{code: wrong, state: $NS}"},
		"GET /auth/me":            {want: forUsers},

		"GET /k8s/clusters":               {want: forUsers},
		"GET /k8s/presets":                {want: forUsers},
		"POST /k8s/presets/{name}/expand": {want: forUsers, body: "{}"},

		"GET /k8s/cluster/{cluster}/kinds":      {want: forUsers},
		"GET /k8s/cluster/{cluster}/namespaces": {want: forUsers},
		"GET /k8s/cluster/{cluster}/workloads":  {want: forReaders, query: "ns=$NS"},
		"GET /k8s/cluster/{cluster}/events":     {want: forReaders, query: "ns=$NS"},

		// A bulk route answers for each target in a row of its own.
		"POST /k8s/bulk/plan":   {want: forReaders, body: "{clusters: [sandbox], ns: $NS, " + someEdits + "}"},
		"POST /k8s/bulk/export": {want: forUsers, body: "{targets: [$TARGET], " + someEdits + "}"},
		"POST /k8s/bulk/apply":  {want: forUsers, changes: true, body: "{batch: b, wave: 0, targets: [$TARGET], " + someEdits + "}"},
		"POST /k8s/bulk/undo":   {want: forUsers, changes: true, body: "{batch: " + earlierEdit + ", wave: 0, targets: [$TARGET]}"},

		"GET get_scheduling":   {want: forReaders},
		"GET copy_scheduling":  {want: forReaders},
		"GET list_history":     {want: forReaders},
		"POST edit_scheduling": {want: forEditors, changes: true, body: "{" + someEdits + "}"},
		"POST undo_scheduling": {want: forEditors, changes: true, body: "{}"},
	}
	for section, rows := range sectionRows {
		read, write := forReaders, forEditors
		if rows.node {
			read, write = forClusterReaders, forAdmins
		}
		table["GET list_"+section] = routeRights{want: read, node: rows.node}
		for verb, body := range map[string]string{"add": rows.changed, "update": rows.changed, "delete": rows.held} {
			table["POST "+verb+"_"+section] = routeRights{want: write, node: rows.node, changes: true, body: body}
		}
	}
	return table
}

// sectionRows selects a row that the walk's objects hold, and gives a changed form of it.
var sectionRows = map[string]struct {
	held, changed string
	node          bool
}{
	"tolerations":       {held: "{key: held}", changed: "{key: held, value: other}"},
	"node_selector":     {held: "{key: held}", changed: "{key: held, value: other}"},
	"node_affinity":     {held: "{key: held}", changed: "{key: held, operator: DoesNotExist}"},
	"pod_affinity":      {held: "{topologyKey: held}", changed: "{topologyKey: held, self: true}"},
	"pod_anti_affinity": {held: "{topologyKey: held}", changed: "{topologyKey: held, self: true}"},
	"topology_spread":   {held: "{topologyKey: held}", changed: "{topologyKey: held, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, self: true}"},
	"pod_settings":      {held: "{key: schedulerName}", changed: "{key: schedulerName, value: other}"},
	"rollout":           {held: "{key: maxSurge}", changed: "{key: maxSurge, value: 8}"},
	"labels":            {held: "{key: held}", changed: "{key: held, value: other}", node: true},
	"taints":            {held: "{key: held}", changed: "{key: held, effect: PreferNoSchedule}", node: true},
}

const (
	heldNodeSpec = "spec: {taints: [{key: held, effect: NoSchedule}]}"
	heldSpec     = "strategy: {rollingUpdate: {maxSurge: 7}}"
	heldPodSpec  = `tolerations: [{key: held}], nodeSelector: {held: x}, schedulerName: held,
		topologySpreadConstraints: [{topologyKey: held, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}], affinity: {
		nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: held, operator: Exists}]}]}},
		podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: held, labelSelector: {}}]},
		podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: held, labelSelector: {}}]}}`
)
