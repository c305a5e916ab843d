package k8s

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A discoveryRoot is the answer to /api or /apis. Since Kubernetes 1.30 it describes every group in Items;
// before, it only names them. Either way a group's preferred version comes first.
type discoveryRoot struct {
	Items []struct {
		Metadata metadata           `json:"metadata"`
		Versions []describedVersion `json:"versions"`
	} `json:"items"`
	CoreVersions []string          `json:"versions"`
	Groups       []metav1.APIGroup `json:"groups"`
}

type describedVersion struct {
	Version   string `json:"version"`
	Freshness string `json:"freshness"`
	Resources []struct {
		Plural       string                  `json:"resource"`
		Singular     string                  `json:"singularResource"`
		Scope        string                  `json:"scope"`
		ResponseKind metav1.GroupVersionKind `json:"responseKind"`
	} `json:"resources"`
}

func (root discoveryRoot) described() []*offering {
	var offerings []*offering
	for _, group := range root.Items {
		for _, version := range group.Versions {
			o := &offering{GroupVersion: schema.GroupVersion{Group: group.Metadata.Name, Version: version.Version}, down: version.Freshness == "Stale"}
			for _, r := range version.Resources {
				o.resources = append(o.resources, metav1.APIResource{
					Name: r.Plural, SingularName: r.Singular, Kind: r.ResponseKind.Kind, Namespaced: r.Scope == "Namespaced",
				})
			}
			offerings = append(offerings, o)
		}
	}
	return offerings
}

func (root discoveryRoot) named() []*offering {
	var offerings []*offering
	for _, version := range root.CoreVersions {
		offerings = append(offerings, &offering{GroupVersion: schema.GroupVersion{Version: version}})
	}
	for _, group := range root.Groups {
		for _, version := range group.Versions {
			offerings = append(offerings, &offering{GroupVersion: schema.GroupVersion{Group: group.Name, Version: version.Version}})
		}
	}
	return offerings
}
