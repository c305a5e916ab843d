package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"berth/internal/api"
	"berth/internal/client"
	"berth/internal/patch"
	"berth/internal/presets"
	"berth/internal/problem"
)

// editInput holds the flags that say what to change.
type editInput struct {
	rules                       []patch.Edit
	cordon, uncordon, overwrite bool
	preset, file, template      string
	parameters                  []string
}

func (in *editInput) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	for _, f := range ruleFlags {
		flags.Var(ruleValue{f, &in.rules}, f.name, f.usage)
	}
	flags.BoolVar(&in.cordon, "cordon", false, "Mark a node unschedulable")
	flags.BoolVar(&in.uncordon, "uncordon", false, "Mark a node schedulable")
	flags.BoolVar(&in.overwrite, "overwrite", false, "Let an affinity, a spread or a taint take the place of the one on the same key")
	flags.StringVar(&in.preset, "preset", "", "Make the edits of the preset with this `NAME`")
	flags.StringArrayVar(&in.parameters, "param", nil, "A parameter of the preset, as `NAME=VALUE`")
	flags.StringVar(&in.file, "edits", "", "Make the edits in this YAML or JSON `FILE`; - is standard input, and [...] the list itself")
	flags.StringVar(&in.template, "template", "", "The `NAME` of one of several pod templates, or * for all")
	cmd.MarkFlagsMutuallyExclusive("cordon", "uncordon")
}

func (in *editInput) isEmpty() bool {
	return len(in.rules) == 0 && !in.cordon && !in.uncordon && in.preset == "" && in.file == ""
}

// edits gives the preset's edits, then the file's, then the flags'. Among many objects, not all need have a rule that is removed.
func (in *editInput) edits(s *session, many bool) ([]patch.Edit, error) {
	ofPreset, presetErr := in.presetEdits(s)
	ofFile, fileErr := in.fileEdits(s.cmd.InOrStdin())
	ofFlags := slices.Clone(in.rules)
	for i, edit := range ofFlags {
		ofFlags[i].IfPresent = many && edit.Verb == patch.Delete
	}
	if in.overwrite {
		ofFlags = overwriting(ofFlags)
	}
	if in.cordon || in.uncordon {
		ofFlags = append(ofFlags, patch.Edit{Verb: patch.Add, Section: "node_settings", Rule: patch.Rule{"key": "unschedulable", "value": in.cordon}})
	}
	return patch.WithTemplate(slices.Concat(ofPreset, ofFile, ofFlags), in.template), cmp.Or(fileErr, presetErr)
}

func (in *editInput) presetEdits(s *session) ([]patch.Edit, error) {
	if in.preset == "" && len(in.parameters) > 0 {
		return nil, errors.New("--param needs --preset")
	} else if in.preset == "" {
		return nil, nil
	}
	input := api.PresetInput{Parameters: map[string]string{}}
	for _, parameter := range in.parameters {
		name, value, found := strings.Cut(parameter, "=")
		if !found {
			return nil, fmt.Errorf("--param %q must be NAME=VALUE", parameter)
		}
		input.Parameters[strings.TrimSpace(name)] = value
	}
	expanded, _, err := call[api.Edits](s, client.Request{Path: "/k8s/presets/" + url.PathEscape(strings.TrimSpace(in.preset)) + "/expand", Body: input})
	if problem.Is(err, problem.NotFound) {
		if names, unlisted := offered(s, client.Request{Path: "/k8s/presets"}, func(p presets.Preset) string { return p.Name }); unlisted == nil {
			return nil, fmt.Errorf("%w; there are: %s", err, strings.Join(names, ", "))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("--preset %s: %w", in.preset, err)
	}
	return expanded.Edits, nil
}

func (in *editInput) fileEdits(stdin io.Reader) (edits []patch.Edit, err error) {
	var text []byte
	name := in.file
	switch {
	case name == "":
		return nil, nil
	case name == "-":
		text, err = io.ReadAll(stdin)
	case strings.HasPrefix(name, "["):
		text, name = []byte(name), "[...]"
	default:
		text, err = os.ReadFile(name)
	}
	if err == nil {
		edits, err = parseEdits(text)
	}
	if err != nil {
		return nil, fmt.Errorf("--edits %s: %w", name, err)
	}
	return edits, nil
}

// parseEdits reads YAML documents, or JSON. Each is a list of edits, or an object with "edits" as the API takes it.
func parseEdits(text []byte) (edits []patch.Edit, err error) {
	for documents := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text))); ; {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if document, err = yaml.YAMLToJSONStrict(document); err != nil {
			return nil, err
		}
		var body struct {
			Edits []patch.Edit `json:"edits"`
		}
		var into any = &body
		if bytes.HasPrefix(document, []byte("[")) {
			into = &body.Edits
		}
		if err := json.Unmarshal(document, into, json.RejectUnknownMembers(true)); err != nil {
			return nil, fmt.Errorf("it must be a list of edits, each with verb, section and rule: %w", err)
		}
		edits = append(edits, body.Edits...)
	}
	if len(edits) == 0 {
		return nil, errors.New("it holds no edits")
	}
	return edits, nil
}
