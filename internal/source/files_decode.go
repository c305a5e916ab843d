package source

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

// kindName keeps a mistyped kind from passing for one that has no bearing on placement.
var kindName = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)

// A manifest is one object of a file, as JSON.
type manifest struct {
	metav1.TypeMeta
	Metadata struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
	} `json:"metadata"`
	Items []json.RawMessage `json:"items"`

	data []byte
}

// eachManifest reads a file of any name, or the YAML and JSON files below a folder but for hidden ones.
func eachManifest(root string, visit func(*manifest) error) error {
	if info, err := os.Stat(root); err != nil {
		return err
	} else if !info.IsDir() {
		return readFile(root, visit)
	}
	// The separator makes a link to a folder count as that folder.
	root += string(filepath.Separator)
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		hidden := err == nil && path != root && strings.HasPrefix(entry.Name(), ".")
		switch {
		case hidden && entry.IsDir():
			return filepath.SkipDir
		case err != nil, hidden, entry.IsDir(), !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))):
			return err
		}
		return readFile(path, visit)
	})
}

func readFile(path string, visit func(*manifest) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	// PowerShell's redirection writes UTF-16.
	text := transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	documents := utilyaml.NewYAMLReader(bufio.NewReader(text))
	for number := 1; ; number++ {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = readDocument(document, visit)
		}
		if err != nil {
			return fmt.Errorf("%s, document %d: %w", path, number, err)
		}
	}
}

// readDocument takes YAML, or any number of JSON values. apimachinery's decoder for both lets a repeated key
// pass, which would drop the first of two dumps that were joined without a separator.
func readDocument(document []byte, visit func(*manifest) error) error {
	values := json.NewDecoder(bytes.NewReader(document))
	for first := true; ; first = false {
		var value json.RawMessage
		err := values.Decode(&value)
		if first && (err != nil || value[0] != '{') {
			if value, err = yamlToJSON(document); err != nil {
				return err
			}
			return readValue(value, metav1.TypeMeta{}, visit)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = readValue(value, metav1.TypeMeta{}, visit)
		}
		if err != nil {
			return err
		}
	}
}

func yamlToJSON(document []byte) ([]byte, error) {
	if bytes.Contains(document, []byte("\r---")) {
		return nil, errors.New("lines end in a bare carriage return, which hides the later documents; save the file with LF or CRLF")
	}
	value, err := yaml.YAMLToJSONStrict(document)
	// The strict reader also refuses a key that overrides one merged in with <<, which is valid.
	if err != nil && yamlv3.Unmarshal(document, new(any)) == nil {
		return yaml.YAMLToJSON(document)
	}
	return value, err
}

// readValue takes an object or a list. The items of a typed list, such as a PodList, have their type implied.
func readValue(data []byte, implied metav1.TypeMeta, visit func(*manifest) error) error {
	if string(data) == "null" {
		return nil
	}
	if data[0] != '{' {
		return errors.New("this is not a Kubernetes object; it should have apiVersion, kind and metadata")
	}
	m := &manifest{data: data}
	if err := utiljson.Unmarshal(data, m); err != nil {
		return err
	}
	m.APIVersion, m.Kind = cmp.Or(m.APIVersion, implied.APIVersion), cmp.Or(m.Kind, implied.Kind)
	if m.APIVersion == "" || m.Kind == "" {
		return errors.New("the object lacks its apiVersion or its kind")
	}
	if !kindName.MatchString(m.Kind) {
		return fmt.Errorf("%q is no kind; write it as Kubernetes does, such as Node or StatefulSet", m.Kind)
	}
	if kind, isList := strings.CutSuffix(m.Kind, "List"); isList && m.Metadata.Name == "" {
		for i, item := range m.Items {
			if err := readValue(item, metav1.TypeMeta{APIVersion: m.APIVersion, Kind: kind}, visit); err != nil {
				return fmt.Errorf("item %d: %w", i+1, err)
			}
		}
		return nil
	}
	if m.Items != nil && m.Metadata.Name == "" {
		return fmt.Errorf("the kind of a list must end in List, and %q does not", m.Kind)
	}
	if err := visit(m); err != nil {
		return fmt.Errorf("%s: %w", strings.TrimSpace(m.Kind+" "+m.Metadata.Name), err)
	}
	return nil
}
