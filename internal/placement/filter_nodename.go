package placement

import (
	"berth/internal/i18n"
	"berth/internal/patch"
)

// nodeNameFilter is the one node that a pod names, or empty.
type nodeNameFilter string

func (f nodeNameFilter) passes(h *host) bool { return f == "" || string(f) == h.name }

func (nodeNameFilter) cause(*host) string { return "" }

func (f nodeNameFilter) explain(*host) Rejection {
	return Rejection{
		Rule:   "NodeName",
		Detail: i18n.T("nodeName binds the pod to %s", string(f)),
		Fix:    []patch.Edit{edit("delete", "pod_settings", row{"key": "nodeName"})},
	}
}
