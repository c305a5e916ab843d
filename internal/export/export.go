// Package export words patches as files to run or to commit, in place of applying them. It does no I/O.
package export

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/problem"
)

// A Format is a way to write patches down.
type Format string // @name ExportFormat

// The formats on offer.
const (
	Kubectl   Format = "kubectl"
	Kustomize Format = "kustomize"
)

// ParseFormat reads a format as people type it. The default is Kubectl.
func ParseFormat(typed string) (Format, error) {
	format := cmp.Or(Format(strings.ToLower(strings.TrimSpace(typed))), Kubectl)
	if format != Kubectl && format != Kustomize {
		return "", problem.InField(problem.BadRequest, "format", "must be kubectl or kustomize")
	}
	return format, nil
}

// A Patch is the change to one object.
type Patch struct {
	Cluster string
	// Application is the GitOps application that the object belongs to, if any.
	Application     string
	Kind            schema.GroupVersionKind
	Namespace, Name string
	// BuiltIn is set for Kubernetes' own kinds, whose lists Kustomize merges by key.
	BuiltIn bool
	// Type is "strategic", "merge" or "json", as kubectl patch takes it.
	Type string
	// Body is JSON.
	Body []byte
}

// A File holds the patches of one application in one cluster.
type File struct {
	// A relative path that is safe to save under, and unique in the export.
	Name    string `json:"name" validate:"required"`
	Cluster string `json:"cluster" validate:"required"`
	// Empty for objects that no GitOps tool manages.
	Application string `json:"application" validate:"required"`
	// How many objects it patches.
	Objects int    `json:"objects" validate:"required"`
	Content string `json:"content" validate:"required"`
} // @name ExportFile

// Files groups patches by cluster and application, and writes each group in the format.
func Files(format Format, patches []Patch) ([]File, error) {
	write, ending := script, ".sh"
	if format == Kustomize {
		write, ending = component, "/kustomization.yaml"
	}
	var files []File
	taken := map[string]int{}
	for _, group := range grouped(patches) {
		content, err := write(group)
		if err != nil {
			return nil, err
		}
		first := group[0]
		name := slug(first.Cluster) + "/" + slug(cmp.Or(first.Application, "unmanaged"))
		if taken[name]++; taken[name] > 1 {
			name += fmt.Sprintf("_%d", taken[name])
		}
		files = append(files, File{Name: name + ending, Cluster: first.Cluster, Application: first.Application, Objects: len(group), Content: content})
	}
	return files, nil
}

func grouped(patches []Patch) [][]Patch {
	order := func(a, b Patch) int {
		return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Application, b.Application))
	}
	var groups [][]Patch
	for _, patch := range slices.SortedStableFunc(slices.Values(patches), order) {
		if len(groups) == 0 || order(groups[len(groups)-1][0], patch) != 0 {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], patch)
	}
	return groups
}

var notForAFileName = regexp.MustCompile(`[^\pL\pN]+`)

func slug(name string) string {
	return cmp.Or(strings.Trim(notForAFileName.ReplaceAllString(strings.ToLower(name), "-"), "-"), "unnamed")
}

// heading quotes the names, so that a line break in one cannot end the comment.
func heading(p Patch) string {
	if p.Application == "" {
		return fmt.Sprintf("# Cluster %q\n", p.Cluster)
	}
	return fmt.Sprintf("# Cluster %q, application %q\n", p.Cluster, p.Application)
}
