package managers

import (
	"cmp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/internal/i18n"
)

func owner(m marks) *Manager {
	ref := metav1.GetControllerOfNoCopy(m)
	if ref == nil {
		return nil
	}
	return &Manager{
		Tool: Controller, Name: ref.Name, Reverts: Yes, BlocksApply: No, Owner: ownerAt(ref.APIVersion, ref.Kind, ref.Name),
		Msg: i18n.T("%s %s owns this object, and its controller can undo an edit or replace the object. Edit the owner instead.", ref.Kind, ref.Name),
	}
}

func karmada(m marks) *Manager {
	if m.labels["karmada.io/managed"] != "true" {
		return nil
	}
	return &Manager{
		Tool: Karmada, Name: qualified(m.GetNamespace(), m.GetName()), Reverts: Yes, BlocksApply: No,
		Template: ownerAt(m.GetAPIVersion(), m.GetKind(), m.GetName()), Member: strings.TrimPrefix(m.annotations["work.karmada.io/namespace"], "karmada-es-"),
		Msg: i18n.T("Karmada copied this object here and undoes an edit at once. Edit its template, the %s %s in the Karmada control plane, or for this member alone an OverridePolicy.",
			m.GetKind(), qualified(m.GetNamespace(), m.GetName())),
	}
}

// fleet needs Helm's marks too: Rancher's other controllers leave the same objectset ones.
func fleet(m marks) *Manager {
	if m.labels["objectset.rio.cattle.io/hash"] == "" || m.annotations["objectset.rio.cattle.io/id"] == "" || m.release() == "" {
		return nil
	}
	return &Manager{
		Tool: Fleet, Name: m.release(), Reverts: Unknown, BlocksApply: No,
		Msg: i18n.T("Fleet deploys this object. It may revert an edit: at once if correctDrift is on, else at the next deployment. Make the change in Git."),
	}
}

func fluxRelease(m marks) *Manager {
	name := m.fluxName("helm")
	if name == "" {
		return nil
	}
	manager := &Manager{
		Tool: Flux, Name: name, Reverts: Unknown, BlocksApply: No, fieldManager: "helm-controller",
		Msg: i18n.T("Flux deploys this object as a HelmRelease. It may revert an edit: soon if drift detection is on, else at the next upgrade. Make the change in the release's values."),
	}
	if m.switchedOff("helm.toolkit.fluxcd.io/driftDetection") {
		manager.Msg = i18n.T("Flux deploys this object as a HelmRelease, with drift detection off. The next upgrade may revert an edit. Make the change in the release's values.")
	}
	return manager
}

func fluxKustomization(m marks) *Manager {
	name := m.fluxName("kustomize")
	if name == "" {
		return nil
	}
	policy := strings.ToLower(m.annotations["kustomize.toolkit.fluxcd.io/ssa"])
	if m.switchedOff("kustomize.toolkit.fluxcd.io/reconcile") || policy == "ifnotpresent" || policy == "ignore" {
		return &Manager{
			Tool: Flux, Name: name, Reverts: No, BlocksApply: No,
			Msg: i18n.T("Flux created this object but is told not to update it. An edit stays, and Git will not have it."),
		}
	}
	return &Manager{
		Tool: Flux, Name: name, Reverts: Unknown, BlocksApply: No, fieldManager: "kustomize-controller",
		Msg: i18n.T("Flux applies this object from Git. At its next run it reverts an edit to any field that Git sets. Make the change in Git."),
	}
}

func argoCD(m marks) *Manager {
	const fieldManager = "argocd-controller"
	id, tracked := m.annotations["argocd.argoproj.io/tracking-id"]
	application, address, _ := strings.Cut(id, ":")
	if !m.isAt(address) {
		// Before 3.0 Argo CD left only a label that ordinary charts set too, so the label alone proves nothing.
		application = cmp.Or(m.labels["argocd.argoproj.io/instance"], m.labels["app.kubernetes.io/instance"])
		if !wrote(m.Object, fieldManager) && (tracked || m.labels["argocd.argoproj.io/instance"] == "") {
			return nil
		}
	}
	return &Manager{
		Tool: ArgoCD, Name: application, Reverts: Unknown, BlocksApply: No, fieldManager: fieldManager,
		Msg: i18n.T("Argo CD syncs this object from Git. It may revert an edit: at once if self-heal is on, else at the next sync. Make the change in Git."),
	}
}

// isAt tells an object's own tracking id from one that was copied along with another's annotations.
// The id of a cluster-scoped object holds the application's namespace.
func (m marks) isAt(address string) bool {
	kind, place, _ := strings.Cut(address, ":")
	namespace, name, _ := strings.Cut(place, "/")
	return kind == m.GroupVersionKind().Group+"/"+m.GetKind() && name == m.GetName() && namespace == cmp.Or(m.GetNamespace(), namespace)
}

// helm goes by the annotations: "helm template" puts the managed-by label on objects that no release owns.
func helm(m marks) *Manager {
	if m.release() == "" {
		return nil
	}
	return &Manager{
		Tool: Helm, Name: m.release(), Reverts: Unknown, BlocksApply: Unknown, fieldManager: "helm",
		Msg: i18n.T("Helm installed this object. The next upgrade may revert an edit or, with server-side apply, fail on a conflict. Make the change in the release's values."),
	}
}

func labelled(m marks) *Manager {
	name := m.labels["app.kubernetes.io/managed-by"]
	if name == "" || strings.EqualFold(name, string(Helm)) {
		return nil
	}
	return &Manager{
		Tool: Other, Name: name, Reverts: Unknown, BlocksApply: Unknown,
		Msg: i18n.T("A label says that %s manages this object. Whether it reverts an edit is unknown.", name),
	}
}

func (m marks) release() string {
	if m.annotations["meta.helm.sh/release-name"] == "" {
		return ""
	}
	return qualified(m.annotations["meta.helm.sh/release-namespace"], m.annotations["meta.helm.sh/release-name"])
}

func (m marks) fluxName(controller string) string {
	prefix := controller + ".toolkit.fluxcd.io/"
	if m.labels[prefix+"name"] == "" {
		return ""
	}
	return qualified(m.labels[prefix+"namespace"], m.labels[prefix+"name"])
}

// switchedOff reads one of Flux's opt-outs, which may be a label or an annotation.
func (m marks) switchedOff(key string) bool {
	return strings.EqualFold(m.annotations[key], "disabled") || strings.EqualFold(m.labels[key], "disabled")
}
