package offline

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/i18n"
	"berth/internal/manifest"
	"berth/internal/problem"
	"berth/internal/scheduling/state"
)

// Format is that of the snapshots which this release writes. It reads no later one.
const Format = 1

// The kinds of a snapshot's first and last documents.
var (
	HeaderType = metav1.TypeMeta{APIVersion: "scheduling.berth/v1", Kind: "SnapshotHeader"}
	EndType    = metav1.TypeMeta{APIVersion: HeaderType.APIVersion, Kind: "SnapshotEnd"}
)

// A Header says what a snapshot is of.
type Header struct {
	metav1.TypeMeta `json:",inline"`
	Format          int       `json:"format"`
	Time            time.Time `json:"time"`
	// Cluster is the context's name, Namespace its default one, and Version that of Kubernetes.
	Cluster   string `json:"cluster"`
	Namespace string `json:"namespace,omitzero"`
	Version   string `json:"version"`
	// Listed are the resources of which the snapshot has all that matters. Forbidden ones its maker could not list.
	Listed    []Resource `json:"listed"`
	Forbidden []Resource `json:"forbidden,omitempty"`
	// Pools are those that Berth's config declared for the cluster.
	Pools []Pool `json:"pools,omitempty"`
}

// A Pool is what a declaration says of an autoscaler's pool.
type Pool struct {
	Name        string              `json:"name"`
	Labels      map[string]string   `json:"labels,omitempty"`
	Taints      []corev1.Taint      `json:"taints,omitempty"`
	Allocatable corev1.ResourceList `json:"allocatable,omitempty"`
	Limits      corev1.ResourceList `json:"limits,omitempty"`
}

// Declare adds pools to the header.
func (h *Header) Declare(pools []state.Pool) {
	for _, p := range pools {
		h.Pools = append(h.Pools, Pool{p.Name, p.Labels, p.Taints, p.Allocatable, p.Limits})
	}
}

// DeclaredPools gives some pools, and those of the header whose names they do not have.
func (h *Header) DeclaredPools(pools []state.Pool) []state.Pool {
	for _, p := range h.Pools {
		if !slices.ContainsFunc(pools, func(given state.Pool) bool { return given.Name == p.Name }) {
			pools = append(pools, state.Pool{Name: p.Name, Declared: true, Labels: p.Labels, Taints: p.Taints, Allocatable: p.Allocatable, Limits: p.Limits})
		}
	}
	return pools
}

// A Resource is a kind as discovery describes it.
type Resource struct {
	Group   string `json:"group,omitzero"`
	Version string `json:"version"`
	Kind    string `json:"kind"`
	// Name is the plural.
	Name       string   `json:"name"`
	Namespaced bool     `json:"namespaced,omitzero"`
	ShortNames []string `json:"shortNames,omitempty"`
}

func (r Resource) groupKind() schema.GroupKind { return schema.GroupKind{Group: r.Group, Kind: r.Kind} }

// GroupResource is the name that RBAC knows it by.
func (r Resource) GroupResource() schema.GroupResource {
	return schema.GroupResource{Group: r.Group, Resource: r.Name}
}

func is(object *manifest.Object, kind metav1.TypeMeta) bool {
	return object.GroupKind() == kind.GroupVersionKind().GroupKind()
}

// readHeader gives a zero one if the objects have none.
func readHeader(objects []*manifest.Object) (header Header, err error) {
	var first *manifest.Object
	ended := false
	for _, object := range objects {
		switch {
		case is(object, HeaderType) && first != nil:
			return header, object.Refuse(i18n.T("this is a second snapshot, after the one at %s; give only one", first.At().String()))
		case is(object, HeaderType):
			first = object
		case is(object, EndType) && first == nil:
			return header, object.Refuse(i18n.T("the snapshot that ends here has lost its beginning; make it again"))
		case is(object, EndType):
			ended = true
		case object.Group == HeaderType.GroupVersionKind().Group: // the file ends within the name of the kind
			return header, truncated(object.At().File)
		}
	}
	if first == nil {
		return header, nil
	}
	if header, err = decodeHeader(first); err == nil && !ended {
		err = truncated(first.At().File)
	}
	return header, err
}

func decodeHeader(object *manifest.Object) (header Header, err error) {
	// A later format may give the other fields another shape.
	var numbered struct {
		Format int `json:"format"`
	}
	switch err := object.Decode(&numbered); {
	case err != nil:
		return header, err
	case numbered.Format > Format:
		return header, object.Refuse(i18n.T("this snapshot has format %d, and this Berth reads up to %d; use a later release", numbered.Format, Format), "format")
	}
	if err := object.Decode(&header); err != nil {
		return header, err
	}
	if header.Format < 1 || header.Cluster == "" || header.Time.IsZero() {
		return header, object.Refuse(i18n.T("the header lacks its format, its cluster or its time"))
	}
	return header, nil
}

func truncated(file string) error {
	return problem.New(problem.BadRequest, "%s is a snapshot that has been cut short; make it again", file)
}

// blameTruncation gives the cause of a parse error where a snapshot ends in the middle of an object.
func blameTruncation(files []manifest.File, err error) error {
	at, _ := problem.From(err).Data.(manifest.Position)
	for _, file := range files {
		if file.Name == at.File && strings.Contains(file.Content, HeaderType.Kind) && !strings.Contains(file.Content, EndType.Kind) {
			return truncated(file.Name)
		}
	}
	return err
}
