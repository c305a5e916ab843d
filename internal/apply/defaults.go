package apply

import (
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"

	"berth/internal/kinds"
)

// defaults are what the API server gives a workload's fields, by their names. Those of a pod template matter most: a
// template that lacked them would pass for a new one, and so for a rollout.
var defaults = map[string][]any{
	"dnsPolicy": {"ClusterFirst"}, "restartPolicy": {"Always"}, "schedulerName": {"default-scheduler"}, "terminationGracePeriodSeconds": {int64(30)},
	"terminationMessagePath": {"/dev/termination-log"}, "terminationMessagePolicy": {"File"}, "protocol": {"TCP"}, "creationTimestamp": {nil},
	"timeoutSeconds": {int64(1)}, "periodSeconds": {int64(10)}, "successThreshold": {int64(1)}, "failureThreshold": {int64(3)},
	"scheme": {"HTTP"}, "path": {"/"}, "service": {""}, "apiVersion": {"v1"}, "divisor": {"0"}, "optional": {false},
	"defaultMode": {int64(0o644)}, "expirationSeconds": {int64(3600)}, "volumeMode": {"Filesystem"},
	"type": {"", "RollingUpdate"}, "maxSurge": {"25%"}, "maxUnavailable": {"25%"}, "partition": {int64(0)}, "podManagementPolicy": {"OrderedReady"},
	"revisionHistoryLimit": {int64(10)}, "progressDeadlineSeconds": {int64(600)}, "whenDeleted": {"Retain"}, "whenScaled": {"Retain"},
}

// defaultedMaps are those that the API server makes itself.
var defaultedMaps = []string{"securityContext", "resources", "metadata", "strategy", "updateStrategy", "rollingUpdate", "persistentVolumeClaimRetentionPolicy"}

func isDefault(key string, value any, siblings map[string]any) bool {
	switch value := value.(type) {
	case map[string]any:
		for name, below := range value {
			if !isDefault(name, below, value) {
				return false
			}
		}
		return slices.Contains(defaultedMaps, key)
	case []any:
		return false
	}
	if key == "imagePullPolicy" {
		image, _ := siblings["image"].(string)
		return value == defaultPullPolicy(image)
	}
	return slices.Contains(defaults[key], value)
}

func defaultPullPolicy(image string) string {
	name, _, hasDigest := strings.Cut(image[strings.LastIndexByte(image, '/')+1:], "@")
	if _, tag, _ := strings.Cut(name, ":"); tag == "latest" || tag == "" && !hasDigest {
		return "Always"
	}
	return "IfNotPresent"
}

// neverRemoved are the fields that a manifest leaves out because something else sets them: an autoscaler, kubectl rollout
// restart, the API server for a Job, or berth snapshot.
var neverRemoved = []string{
	"replicas", "kubectl.kubernetes.io/restartedAt", kinds.OmittedAnnotation,
	batchv1.ControllerUidLabel, batchv1.JobNameLabel, "controller-uid", "job-name",
}

// DefaultStrategy gives a Deployment the one default that Berth cannot do without: its rollout settings are looked for below it.
func DefaultStrategy(object map[string]any) {
	if spec := fieldsOf(object["spec"]); spec != nil && spec["strategy"] == nil && object["kind"] == "Deployment" && object["apiVersion"] == "apps/v1" {
		spec["strategy"] = map[string]any{"type": "RollingUpdate"}
	}
}
