package operators

import (
	"fmt"
	"strings"

	"berth/internal/kinds"
)

// schemas are the parts that the operators' definitions share. Only the layout above a scheduling field is spelt out.
var schemas = strings.NewReplacer(
	"PODSPEC", "{type: object, required: [containers], x-kubernetes-preserve-unknown-fields: true}",
	"ANY", "{type: object, x-kubernetes-preserve-unknown-fields: true}",
	"ROWS", "{type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}",
	"LABELS", "{type: object, additionalProperties: {type: string}}",
	"WORD", "{type: string}", "COUNT", "{type: integer}",
)

func object(properties string) string { return "{type: object, properties: {" + properties + "}}" }

var (
	podTemplate = object("metadata: ANY, spec: PODSPEC")
	flatFields  = "tolerations: ROWS, affinity: ANY, topologySpreadConstraints: ROWS, priorityClassName: WORD, schedulerName: WORD"
	strimziPart = "replicas: COUNT, resources: ANY, template: " + object("kafkaContainer: ANY, pod: "+object("metadata: ANY, "+flatFields))
	sparkRole   = object("instances: COUNT, cores: COUNT, memory: WORD, labels: LABELS, template: ANY, " +
		"tolerations: ROWS, affinity: ANY, nodeSelector: LABELS, priorityClassName: WORD, schedulerName: WORD")
)

// CRD is a definition that prunes, requires and freezes what the operator's own definition and webhook do.
func (o Operator) CRD() string {
	name := o.GroupVersionKind()
	return fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[1]s.%[2]s, annotations: {api-approved.kubernetes.io: unapproved}},
  spec: {group: %[2]s, scope: Namespaced, names: {kind: %[3]s, plural: %[1]s}, versions: [{name: %[4]s, served: true, storage: true,
    subresources: {status: {}}, schema: {openAPIV3Schema: %[5]s}}]}}`,
		kinds.Plural(o.Kind), name.Group, o.Kind, name.Version, schemas.Replace(object("status: ANY, spec: "+o.schema)))
}

// The webhook lets a suspended JobSet change its tolerations and node selector, and no other.
var jobSetSchema = `{type: object, properties: {suspend: {type: boolean}, replicatedJobs: {type: array, maxItems: 4, items: ` +
	object(`name: WORD, replicas: COUNT, template: `+object(`spec: `+object(`parallelism: COUNT, template: `+object(`metadata: ANY, spec: `+
		`{type: object, required: [containers], properties: {containers: ROWS, nodeSelector: LABELS, `+flatFields+`}}`)))) + `}},
  x-kubernetes-validations: [{rule: "has(oldSelf.suspend) && oldSelf.suspend || self.replicatedJobs == oldSelf.replicatedJobs", message: field is immutable}]}`

var sparkSchema = `{type: object, properties: {nodeSelector: LABELS, sparkConf: LABELS, batchScheduler: WORD, driver: ` + sparkRole + `, executor: ` + sparkRole + `},
  x-kubernetes-validations: [{rule: "!has(self.nodeSelector) || !has(self.driver.nodeSelector) && !has(self.executor.nodeSelector)", message: one node selector only}]}`
