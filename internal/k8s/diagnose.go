package k8s

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/problem"
)

var crds = schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}

type definition struct {
	Spec struct {
		Scope string `json:"scope"`
		Names struct {
			Kind     string `json:"kind"`
			Singular string `json:"singular"`
			Plural   string `json:"plural"`
		} `json:"names"`
		Versions []struct {
			Name   string `json:"name"`
			Served bool   `json:"served"`
		} `json:"versions"`
	} `json:"spec"`
	Status struct {
		Conditions []condition `json:"conditions"`
	} `json:"status"`
}

type condition struct {
	Type   string `json:"type"`
	Status string `json:"status"`
}

// diagnose says why discovery lacks a kind. Discovery trails a new CRD, so an established one is believed.
func (c *Cluster) diagnose(ctx context.Context, caller Caller, gv schema.GroupVersion, kind string, versions []string) (Resource, error) {
	if crd, ok := c.findDefinition(ctx, gv, kind); ok {
		return crd.resource(gv)
	}
	serving := slices.DeleteFunc(slices.Clone(versions), func(version string) bool {
		other := schema.GroupVersion{Group: gv.Group, Version: version}
		if other == gv || c.refresh(ctx, caller, other) != nil {
			return true
		}
		_, ok := c.kinds.find(other, kind)
		return !ok
	})
	switch {
	case c.FromFiles() && len(serving) == 0:
		return Resource{}, problem.New(problem.KindNotFound, "the files hold no %s", schema.GroupKind{Group: gv.Group, Kind: kind}.String())
	case len(versions) == 0:
		return Resource{}, problem.New(problem.KindNotFound,
			"the cluster %q has no API group %q; check the spelling, or install the CRD that defines %s", c.name, gv.Group, kind)
	case len(serving) > 0:
		return Resource{}, otherVersions(kind, gv, serving)
	case !slices.Contains(versions, gv.Version):
		return Resource{}, problem.New(problem.KindNotFound, "%s is not served; the versions of that group are: %s", gv.String(), strings.Join(versions, ", "))
	}
	return Resource{}, problem.New(problem.KindNotFound, "%s has no kind %q; check the spelling, or install the CRD that defines it", gv.String(), kind)
}

func otherVersions(kind string, gv schema.GroupVersion, served []string) error {
	return problem.New(problem.KindNotFound, "%s is not served as %s; its served versions are: %s", kind, gv.String(), strings.Join(served, ", "))
}

// findDefinition looks among the group's CRDs that discovery does not show. It reads them as the
// kubeconfig, and tells a caller no more than discovery is about to tell everyone.
func (c *Cluster) findDefinition(ctx context.Context, gv schema.GroupVersion, kind string) (definition, bool) {
	if !strings.Contains(gv.Group, ".") {
		return definition{}, false
	}
	all, err := paced(ctx, c, asKubeconfig, crds.Resource, func(ctx context.Context, conn *connection) (*metav1.PartialObjectMetadataList, error) {
		return conn.metadata.Resource(crds).List(ctx, metav1.ListOptions{})
	})
	if err != nil {
		return definition{}, false // the diagnosis can do without
	}
	for _, item := range all.Items {
		plural, group, _ := strings.Cut(item.Name, ".")
		if _, discovered := c.kinds.find(gv, plural); discovered || group != gv.Group {
			continue
		}
		crd, err := c.readDefinition(ctx, item.Name)
		names := []string{crd.Spec.Names.Plural, crd.Spec.Names.Singular, strings.ToLower(crd.Spec.Names.Kind)}
		if err == nil && slices.Contains(names, strings.ToLower(kind)) {
			return crd, true
		}
	}
	return definition{}, false
}

func (c *Cluster) readDefinition(ctx context.Context, name string) (definition, error) {
	return paced(ctx, c, asKubeconfig, name, func(ctx context.Context, conn *connection) (crd definition, err error) {
		raw, err := conn.dynamic.Resource(crds).Get(ctx, name, metav1.GetOptions{})
		if err == nil {
			err = runtime.DefaultUnstructuredConverter.FromUnstructured(raw.Object, &crd)
		}
		return crd, err
	})
}

func (d definition) resource(gv schema.GroupVersion) (Resource, error) {
	var served []string
	for _, version := range d.Spec.Versions {
		if version.Served {
			served = append(served, version.Name)
		}
	}
	names := d.Spec.Names
	switch {
	case !slices.Contains(d.Status.Conditions, condition{"Established", "True"}):
		return Resource{}, problem.New(problem.KindNotReady,
			"the CRD %s.%s is not established yet; try again, and if this lasts read its conditions with kubectl describe", names.Plural, gv.Group)
	case len(served) == 0:
		return Resource{}, problem.New(problem.KindNotFound, "the CRD %s.%s serves none of its versions", names.Plural, gv.Group)
	case !slices.Contains(served, gv.Version):
		return Resource{}, otherVersions(names.Kind, gv, served)
	}
	return Resource{gv.WithResource(names.Plural), names.Kind, d.Spec.Scope == "Namespaced"}, nil
}
