// Package export words changes as files to run or to commit, in place of applying them. It does no I/O.
package export

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/patch"
	"berth/internal/problem"
)

// An Object says what a change is made to.
type Object struct {
	Cluster string
	// Application is the GitOps application that the object belongs to, if any.
	Application     string
	Kind            schema.GroupVersionKind
	Namespace, Name string
}

func (o Object) String() string {
	return o.Kind.Kind + " " + strings.TrimPrefix(o.Namespace+"/"+o.Name, "/")
}

// A Patch is the change to one object, in one format. It keeps nothing else of the object.
type Patch struct {
	Object
	// Warnings go into the file as comments.
	Warnings []problem.Warning
	// Refusal, once Files has set it, says why no file holds the patch.
	Refusal error

	command string
	overlay overlay
	values  []values
}

// Patch words a plan, or says why the format cannot carry it.
func (o Options) Patch(object Object, plan *patch.Plan, warnings []problem.Warning) (p *Patch, err error) {
	p = &Patch{Object: object, Warnings: slices.Clip(warnings)}
	switch o.Format {
	case Kubectl:
		p.command, err = command(object, plan, o.FieldManager)
	case Kustomize:
		p.overlay = overlayOf(plan)
	case Helm:
		err = p.takeValues(plan, o.key)
	}
	return p, err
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

// Files writes one file for each application in each cluster. For Kustomize it also gives each as transformers.
func (o Options) Files(patches []*Patch) (files, transformers []File, err error) {
	taken := map[string]int{}
	for _, group := range o.grouped(patches) {
		if o.Format == Helm && refuseClashes(group) {
			continue
		}
		first := group[0]
		stem := slug(first.Cluster) + "/" + slug(cmp.Or(o.unit(first), "unmanaged"))
		if taken[stem]++; taken[stem] > 1 {
			stem += fmt.Sprintf("_%d", taken[stem])
		}
		file := func(ending string, write func([]*Patch) (string, error)) File {
			content, failure := write(group)
			err = cmp.Or(err, failure)
			return File{Name: stem + ending, Cluster: first.Cluster, Application: first.Application, Objects: len(group), Content: content}
		}
		switch o.Format {
		case Kubectl:
			files = append(files, file(scriptEnding, script))
		case Kustomize:
			files = append(files, file("/kustomization.yaml", component))
			transformers = append(transformers, file("/transformers.yaml", transformerConfigs))
		case Helm:
			files = append(files, file(".values.yaml", valuesFile))
		}
	}
	return files, transformers, err
}

// unit names what shares a file. Objects of no application may come from different charts, so they share no values.
func (o Options) unit(p *Patch) string {
	if o.Format == Helm && p.Application == "" {
		return p.String()
	}
	return p.Application
}

func (o Options) grouped(patches []*Patch) [][]*Patch {
	order := func(a, b *Patch) int {
		return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Application, b.Application), cmp.Compare(o.unit(a), o.unit(b)))
	}
	var groups [][]*Patch
	for _, p := range slices.SortedStableFunc(slices.Values(patches), order) {
		if len(groups) == 0 || order(groups[len(groups)-1][0], p) != 0 {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], p)
	}
	return groups
}

var notForAFileName = regexp.MustCompile(`[^\pL\pN]+`)

// slug is cut to 56 letters, which with any ending stay under the 255 bytes of a file's name.
func slug(name string) string {
	return cmp.Or(strings.Trim(fmt.Sprintf("%.56s", notForAFileName.ReplaceAllString(strings.ToLower(name), "-")), "-"), "unnamed")
}

// heading is the comment that says what a file is for, and what to know before using it.
func heading(patches []*Patch) string {
	var out strings.Builder
	fmt.Fprintf(&out, "# Cluster %q", patches[0].Cluster)
	if application := patches[0].Application; application != "" {
		fmt.Fprintf(&out, ", application %q", application)
	}
	out.WriteString("\n")
	for _, p := range patches {
		for _, warning := range p.Warnings {
			out.WriteString("# Warning, " + oneLine(p.String()+": "+warning.Msg.String()) + "\n")
		}
	}
	return out.String()
}

// oneLine keeps a text from ending the comment that it stands in, or steering a terminal.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}
