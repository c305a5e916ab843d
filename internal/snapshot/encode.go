package snapshot

import (
	"bytes"
	"cmp"
	"io"
	"runtime"

	"github.com/go-json-experiment/json"
	"go.yaml.in/yaml/v3"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"berth/internal/async"
)

// A Format is how a snapshot's documents are written. Both have their keys in order.
type Format string

// YAML has a document for each object, and JSON a line.
const (
	YAML Format = "yaml"
	JSON Format = "json"
)

// An encoder works on many documents at once, since YAML takes longer to write than the cluster takes to list.
type encoder struct {
	to      io.Writer
	format  Format
	pending []map[string]any
}

func (e *encoder) add(document map[string]any) error {
	const documentsAtOnce = 256
	if e.pending = append(e.pending, document); len(e.pending) < documentsAtOnce {
		return nil
	}
	return e.flush()
}

// addTyped takes a struct with JSON tags.
func (e *encoder) addTyped(value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	var document map[string]any
	if err := utiljson.Unmarshal(data, &document); err != nil {
		return err
	}
	return e.add(document)
}

func (e *encoder) flush() error {
	texts, errs := make([][]byte, len(e.pending)), make([]error, len(e.pending))
	async.Each(e.pending, runtime.GOMAXPROCS(0), func(i int, document map[string]any) { texts[i], errs[i] = e.format.encode(document) })
	e.pending = e.pending[:0]
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	_, err := e.to.Write(bytes.Join(texts, nil))
	return err
}

func (f Format) encode(document map[string]any) ([]byte, error) {
	if f == JSON {
		line, err := json.Marshal(document, json.Deterministic(true))
		return append(line, '\n'), err
	}
	text := bytes.NewBufferString("---\n")
	out := yaml.NewEncoder(text)
	out.SetIndent(2)
	out.CompactSeqIndent()
	err := cmp.Or(out.Encode(document), out.Close())
	return text.Bytes(), err
}
