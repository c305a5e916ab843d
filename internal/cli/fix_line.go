package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"berth/internal/editor"
	"berth/internal/export"
	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/preview"
)

// unrepeatedFlags are left out of a printed command: credentials, and what the command names itself.
var unrepeatedFlags = []string{"token", "username", "password", "namespace", "context"}

// commandLine is a command to paste into a shell, which reaches a cluster as this one did.
func (s *session) commandLine(cluster string, words ...string) string {
	line := slices.Concat(strings.Fields(s.cmd.Root().DisplayName()), words)
	if s.allContexts || *s.kube.Context != "" {
		line = append(line, "--context", cluster)
	}
	s.cmd.Flags().Visit(func(flag *pflag.Flag) {
		repeated := flag.Name == "berth" || flag.Name == "config" || s.kubeFlags.Lookup(flag.Name) != nil && !slices.Contains(unrepeatedFlags, flag.Name)
		if !repeated {
			return
		}
		values := []string{flag.Value.String()}
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			values = list.GetSlice()
		}
		for _, value := range values {
			line = append(line, "--"+flag.Name+"="+value)
		}
	})
	return export.ShellLine(line)
}

// commandOn is commandLine for a command about one object.
func (s *session) commandOn(verb string, t editor.Target, flags ...string) string {
	name := objectName(t.Kind, t.Name)
	if !slices.Contains(builtInGroups, t.Group) {
		name = objectName(t.Kind+"."+t.Group, t.Name)
	}
	words := []string{verb, name}
	if t.Namespace != kinds.NoNamespace {
		words = append(words, "-n", t.Namespace)
	}
	return s.commandLine(t.Cluster, append(words, flags...)...)
}

// fixLine is the command that makes a fix.
func (s *session) fixLine(t editor.Target, fix preview.Fix) string {
	flags := flagsFor(fix.Edits)
	if fix.DeleteStuckPods {
		flags = append(flags, "--delete-stuck-pods")
	}
	return s.commandOn("edit", t, flags...)
}

// flagsFor gives the rule flags that make the edits, or where there are none such, --edits.
func flagsFor(edits []patch.Edit) (flags []string) {
	templates, verbs := map[string]bool{}, map[string]bool{}
	for _, edit := range edits {
		flag := flagFor(edit)
		if edit.Section != "rollout" {
			templates[edit.Template] = true
		}
		if slices.Contains(overwritable, edit.Section) {
			verbs[edit.Verb] = true
		}
		if flags = append(flags, flag...); flag == nil || len(templates) > 1 || verbs[patch.Add] && verbs[patch.Update] {
			return []string{"--edits", compactJSON(edits)}
		}
	}
	if verbs[patch.Update] {
		flags = append(flags, "--overwrite")
	}
	for template := range templates {
		if template != "" {
			flags = append(flags, "--template", template)
		}
	}
	return flags
}

// flagFor proves a flag by reading it back, so that a printed fix is the one that was simulated.
func flagFor(edit patch.Edit) []string {
	for _, f := range ruleFlags {
		if f.section != edit.Section || edit.Verb == patch.Update && f.section == "tolerations" {
			continue
		}
		value, _ := spell(edit.Section, edit.Rule)
		if f.key != "" {
			value = spelling(maps.Clone(edit.Rule)).take("value")
		}
		if edit.Verb == patch.Delete {
			value += "-"
		}
		if read, err := f.edits(value); err == nil && len(read) == 1 && canonical(read[0]) == canonical(edit) {
			return []string{"--" + f.name, value}
		}
	}
	return nil
}

// canonical drops what an edit may say or leave unsaid, and what flagsFor says by other flags.
func canonical(edit patch.Edit) string {
	rule := spelling(maps.Clone(edit.Rule))
	if edit.Section == "tolerations" && (rule["operator"] == "Equal" || edit.Verb == patch.Delete) {
		delete(rule, "operator")
	}
	fields := patch.Rule{}
	for field := range edit.Rule {
		if text := rule.take(field); text != "" && (field != "weight" || text != "0") {
			fields[field] = text
		}
	}
	if edit.Verb == patch.Update {
		edit.Verb = patch.Add
	}
	edit.Rule, edit.Template = fields, ""
	return compactJSON(edit)
}
