// Command annotate writes the Swagger annotations of the four routes that every section has,
// and the types that span all sections. swag reads only source text, and these would differ in a word.
package main

import (
	"bytes"
	_ "embed"
	"go/format"
	"log"
	"os"
	"reflect"
	"strings"
	"text/template"

	"github.com/duke-git/lancet/v2/strutil"

	"berth/internal/patch"
)

//go:embed sections.tmpl
var source string

func main() {
	functions := template.FuncMap{
		"pascal": func(name string) string { return strutil.UpperFirst(strutil.CamelCase(name)) },
		"words":  func(name string) string { return strings.ReplaceAll(name, "_", " ") },
	}
	data := map[string]any{"Sections": patch.Sections(), "Columns": allColumns(), "Verbs": []string{patch.Add, patch.Update, patch.Delete}}
	var out bytes.Buffer
	if err := template.Must(template.New("").Funcs(functions).Parse(source)).Execute(&out, data); err != nil {
		log.Fatal(err)
	}
	code, err := format.Source(out.Bytes())
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile("sections_gen.go", code, 0o644); err != nil {
		log.Fatal(err)
	}
}

type column struct{ Name, Type, Tag string }

// allColumns unites the fields of every section's row, since Swagger 2.0 has no unions.
func allColumns() []*column {
	var columns []*column
	byName := map[string]*column{}
	for _, section := range patch.Sections() {
		for _, field := range reflect.VisibleFields(section.Shape.Type) {
			if field.Anonymous {
				continue
			}
			kind := strings.ReplaceAll(field.Type.String(), "interface {}", "any")
			if seen := byName[field.Name]; seen != nil {
				if seen.Type != kind {
					seen.Type = "any"
				}
				continue
			}
			tag := `json:"` + field.Tag.Get("json") + `"`
			extensions := field.Tag.Get("extensions")
			if field.Type.Kind() == reflect.Slice {
				extensions = "x-omitempty" // go-swagger's clients would send null, also to sections without this field
			}
			if extensions != "" {
				tag += ` extensions:"` + extensions + `"`
			}
			byName[field.Name] = &column{field.Name, kind, tag}
			columns = append(columns, byName[field.Name])
		}
	}
	return columns
}
