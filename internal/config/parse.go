package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"berth/internal/problem"
)

// A reader gathers what is wrong with one file. It quotes no value, since any may be a misplaced secret.
type reader struct {
	path   string
	lines  map[string]int
	faults []error
}

func parse(path string, text []byte) (*Config, error) {
	root, err := onlyDocument(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	config := defaults()
	if root == nil {
		return config, nil
	}
	r := &reader{path: path, lines: map[string]int{"": root.Line}}
	if r.checkShape("", root, reflect.TypeFor[Config]()); len(r.faults) > 0 {
		return nil, errors.Join(r.faults...)
	}
	if err := root.Decode(config); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if r.normalize(config); len(r.faults) > 0 {
		return nil, errors.Join(r.faults...)
	}
	return config, nil
}

func onlyDocument(text []byte) (*yaml.Node, error) {
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, fmt.Errorf("not valid %w", err)
		case document.Content[0].ShortTag() == "!!null":
		case root != nil:
			return nil, fmt.Errorf("line %d: a second YAML document starts here; join the two", document.Line)
		default:
			root = document.Content[0]
		}
	}
}

// fault blames a key, at its own line or, if it is missing, at that of the nearest key around it.
func (r *reader) fault(key, format string, args ...any) {
	around := key
	for r.lines[around] == 0 && around != "" {
		around = around[:max(strings.LastIndexAny(around, ".["), 0)]
	}
	if key == "" {
		key = "the file"
	}
	r.faults = append(r.faults, fmt.Errorf("%s: line %d: %s: %s", r.path, r.lines[around], key, fmt.Sprintf(format, args...)))
}

// checkShape holds the YAML against the Go type: the decoder's own errors name no key.
func (r *reader) checkShape(key string, node *yaml.Node, want reflect.Type) {
	if node.Kind == yaml.AliasNode || node.ShortTag() == "!!null" {
		return // an alias is checked where its anchor is
	}
	switch {
	case want.Kind() == reflect.Pointer:
		r.checkShape(key, node, want.Elem())
	case reflect.PointerTo(want).Implements(reflect.TypeFor[yaml.Unmarshaler]()):
		if err := node.Decode(reflect.New(want).Interface()); err != nil {
			r.fault(key, "%v", err)
		}
	case want.Kind() == reflect.Struct && node.Kind == yaml.MappingNode:
		r.checkKeys(key, node, fieldsOf(want))
	case want.Kind() == reflect.Slice && node.Kind == yaml.SequenceNode:
		for i, item := range node.Content {
			itemKey := fmt.Sprintf("%s[%d]", key, i)
			r.lines[itemKey] = item.Line
			r.checkShape(itemKey, item, want.Elem())
		}
	case node.Decode(reflect.New(want).Interface()) != nil:
		r.fault(key, "must be %s", describe(want))
	}
}

func (r *reader) checkKeys(parent string, node *yaml.Node, fields map[string]reflect.Type) {
	for pair := range slices.Chunk(node.Content, 2) {
		name, key := pair[0].Value, strings.TrimPrefix(parent+"."+pair[0].Value, ".")
		earlier := r.lines[key]
		r.lines[key] = pair[0].Line
		switch want, known := fields[name]; {
		case pair[0].ShortTag() == "!!merge":
		case !known:
			r.fault(key, "unknown key; the nearest known one is %s", problem.Nearest(name, slices.Sorted(maps.Keys(fields))))
		case earlier != 0:
			r.fault(key, "already set on line %d", earlier)
		default:
			r.checkShape(key, pair[1], want)
		}
	}
}

func fieldsOf(structure reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for field := range structure.Fields() {
		switch name, option, _ := strings.Cut(field.Tag.Get("yaml"), ","); {
		case option == "inline":
			maps.Copy(fields, fieldsOf(field.Type))
		case field.IsExported() && name != "-":
			fields[cmp.Or(name, strings.ToLower(field.Name))] = field.Type
		}
	}
	return fields
}

func describe(want reflect.Type) string {
	switch kind := want.Kind(); {
	case want == reflect.TypeFor[time.Duration]():
		return "a duration with a unit, such as 30m or 12h"
	case kind == reflect.Bool:
		return "true or false"
	case kind == reflect.String:
		return "a single value"
	case kind == reflect.Slice:
		return "a list, such as [a, b]"
	case kind == reflect.Struct || kind == reflect.Map:
		return "keys with values"
	default:
		return "a number"
	}
}
