package export

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/duke-git/lancet/v2/slice"
	"github.com/go-json-experiment/json"

	"berth/internal/patch"
)

const scriptEnding = ".sh"

// script stops at the first failure, and can be run again. It has no "set -e", which would close a terminal that it is pasted into.
func script(patches []*Patch) (string, error) {
	var out strings.Builder
	out.WriteString("#!/bin/sh -e\n" + heading(patches))
	for _, p := range patches {
		out.WriteString(p.command + "\n")
	}
	return out.String(), nil
}

// command is one kubectl line, for a POSIX shell.
func command(object Object, plan *patch.Plan, fieldManager string) (string, error) {
	body, err := json.Marshal(kubectlPatch(plan), json.Deterministic(true))
	if err != nil {
		return "", fmt.Errorf("encode a patch: %w", err)
	}
	// The context is always named: the current one may be another cluster.
	words := []string{"kubectl", "--context=" + object.Cluster}
	if object.Namespace != "" {
		words = append(words, "--namespace="+object.Namespace)
	}
	resource := strings.ToLower(object.Kind.Kind)
	if object.Kind.Group != "" {
		resource += "." + object.Kind.Version + "." + object.Kind.Group
	}
	// Flux takes over the fields of any manager whose name begins with kubectl, and then removes those that Git lacks.
	words = append(words, "patch", resource+"/"+object.Name, "--field-manager="+fieldManager, "--type="+string(plan.Format()), "--patch", string(body))
	return ShellLine(words), nil
}

// ShellLine joins the words of a command, each quoted for a POSIX shell where it needs that.
func ShellLine(words []string) string {
	return strings.Join(slice.Map(words, func(_ int, word string) string { return quote(word) }), " ")
}

func kubectlPatch(plan *patch.Plan) any {
	if plan.Format() != patch.JSONPatch {
		return plan.Patch()
	}
	ops := testItems(plan)
	for _, root := range plan.Roots() {
		if value := root.Get(plan.After.Content); value != nil {
			ops.add(root, value)
		} else {
			ops.remove(root)
		}
	}
	return ops
}

var plainWord = regexp.MustCompile(`^[\w@:=./-]+$`)

func quote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
