package i18n

import (
	"cmp"
	_ "embed"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

//go:embed clients.yaml
var clientsFile []byte

// clientWords holds what each client says in place of the API's words.
type clientWords struct {
	Formats map[string]map[Client]string `yaml:"formats"`
	Names   map[string]map[Client]string `yaml:"names"`
}

var clients = sync.OnceValue(func() (words clientWords) {
	if err := yaml.Unmarshal(clientsFile, &words); err != nil {
		panic(err) // the file is embedded, and a test reads it
	}
	return words
})

// reword gives a client's English for a format.
func reword(format string, client Client) string {
	if client == "" {
		return format
	}
	return cmp.Or(clients().Formats[format][client], format)
}

// A Name is an argument that is the API's name for an input or a section, perhaps with a path into it.
// The UI's users read its label, and the command line's its flag.
type Name string

func (n Name) in(lang Language) string {
	head, _, _ := strings.Cut(string(n), ".")
	head, _, _ = strings.Cut(head, "[")
	if label := clients().Names[head][lang.client()]; label != "" {
		return translate(label, lang)
	}
	return string(n)
}
