// Package manifest reads Kubernetes objects from YAML and JSON, as kubectl get writes them or kubectl apply takes them,
// and knows the line that each field is on.
package manifest

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Stdin is the name of the file that was read from standard input.
const Stdin = "<stdin>"

// A File is YAML documents, or JSON values.
type File struct {
	// Findings and errors give it as their file.
	Name    string `json:"name" validate:"required" example:"deploy/web.yaml"`
	Content string `json:"content" validate:"required"`
} // @name ManifestFile

// NewFile takes UTF-8 or, after a byte order mark, the UTF-16 that PowerShell's redirection writes.
func NewFile(name string, content []byte) File {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content) // what is not text becomes U+FFFD
	return File{name, string(text)}
}

// Load reads files of any name, the YAML and JSON files below folders but for hidden ones, and for "-" standard input.
func Load(stdin io.Reader, paths ...string) (files []File, err error) {
	for _, path := range paths {
		if path == "-" {
			content, err := io.ReadAll(stdin)
			if err != nil {
				return nil, fmt.Errorf("read standard input: %w", err)
			}
			files = append(files, NewFile(Stdin, content))
			continue
		}
		names, err := filesAt(path)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			content, err := os.ReadFile(name)
			if err != nil {
				return nil, err
			}
			files = append(files, NewFile(filepath.ToSlash(name), content))
		}
	}
	return files, nil
}

func filesAt(root string) (names []string, err error) {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return []string{filepath.Clean(root)}, err
	}
	// The separator makes a link to a folder count as that folder.
	top := root + string(filepath.Separator)
	err = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		hidden := err == nil && path != top && strings.HasPrefix(entry.Name(), ".")
		switch {
		case hidden && entry.IsDir():
			return filepath.SkipDir
		case err == nil && !hidden && !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))):
			names = append(names, path)
		}
		return err
	})
	if err == nil && len(names) == 0 {
		return nil, fmt.Errorf("the folder %s has no .yaml, .yml or .json file", root)
	}
	return names, err
}
