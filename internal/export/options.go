package export

import (
	"cmp"
	"regexp"
	"strings"

	"berth/internal/problem"
)

// A Format is a way to write changes down.
type Format string // @name ExportFormat

// The formats on offer.
const (
	Kubectl   Format = "kubectl"
	Kustomize Format = "kustomize"
	Helm      Format = "helm"
)

// Options are the terms of one export.
type Options struct {
	Format Format
	// FieldManager is the name under which kubectl writes.
	FieldManager string
	// key leads to the place in a chart's values.
	key []string
}

// ParseOptions reads a format and a key of Helm values as people type them. The default is Kubectl.
func ParseOptions(format, key string) (options Options, err error) {
	options.Format = cmp.Or(Format(strings.ToLower(strings.TrimSpace(format))), Kubectl)
	switch key = strings.TrimSpace(key); {
	case options.Format == Helm:
		options.key, err = parseKey(key)
	case options.Format != Kubectl && options.Format != Kustomize:
		err = problem.InField(problem.BadRequest, "format", "must be kubectl, kustomize or helm")
	case key != "":
		err = problem.InField(problem.BadRequest, "key", "goes only with the format helm")
	}
	return options, err
}

const maxKey = 253

var (
	valuesPrefix = regexp.MustCompile(`^\$?(\.?Values(\.|$)|\.)`)
	keyStep      = regexp.MustCompile(`^([\pL\pN_/.-]|\{name\}|\{template\})+$`)
)

// parseKey splits at dots as helm --set does, so a backslash keeps a dot in a name.
func parseKey(key string) ([]string, error) {
	if len(key) > maxKey {
		return nil, problem.InField(problem.BadRequest, "key", "may have at most %d characters", maxKey)
	}
	if key = valuesPrefix.ReplaceAllString(key, ""); key == "" {
		return nil, nil
	}
	var steps []string
	for step := range strings.SplitSeq(strings.ReplaceAll(key, `\.`, "\n"), ".") {
		if step = strings.ReplaceAll(step, "\n", "."); !keyStep.MatchString(step) || strings.Contains(key, "\n") {
			return nil, problem.InField(problem.BadRequest, "key", "must be names joined by dots, such as controller or server.worker; it cannot lead into a list")
		}
		steps = append(steps, step)
	}
	return steps, nil
}
