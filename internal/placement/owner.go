package placement

import (
	"regexp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// An Owner is a controller of pods.
type Owner struct{ Group, Kind, Name string }

// A CronJob names each Job after itself and the minute it was due.
var scheduledJob = regexp.MustCompile(`^(.+)-\d{8}$`)

func ownerOf(pod *corev1.Pod) Owner {
	ref := metav1.GetControllerOfNoCopy(pod)
	if ref == nil {
		return Owner{}
	}
	return Owner{schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).Group, ref.Kind, ref.Name}
}

// owners lists the pod's controller, then the workload that named that controller after itself.
func (t *traits) owners() []Owner {
	direct := t.owner
	switch direct.Kind {
	case "":
		return nil
	case "ReplicaSet":
		if name, found := strings.CutSuffix(direct.Name, "-"+t.labels.Get(appsv1.DefaultDeploymentUniqueLabelKey)); found {
			return []Owner{direct, {"apps", "Deployment", name}}
		}
		if name, found := strings.CutSuffix(direct.Name, "-"+t.labels.Get("rollouts-pod-template-hash")); found {
			return []Owner{direct, {"argoproj.io", "Rollout", name}}
		}
	case "Job":
		if match := scheduledJob.FindStringSubmatch(direct.Name); match != nil && direct.Group == "batch" {
			return []Owner{direct, {"batch", "CronJob", match[1]}}
		}
	}
	return []Owner{direct}
}

// ref names the workload that the pod belongs to, or the pod itself if it has none.
func (p *Pod) ref() Ref {
	owners := p.owners()
	if owners == nil {
		return Ref{"", "Pod", p.Namespace, p.Name}
	}
	top := owners[len(owners)-1]
	return Ref{top.Group, top.Kind, p.Namespace, top.Name}
}
