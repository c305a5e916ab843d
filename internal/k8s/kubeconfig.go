package k8s

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// A kubeconfig is one file, as it last parsed.
type kubeconfig struct {
	path   string
	config *clientcmdapi.Config // nil while the file is absent or has never parsed
	err    error
}

// findKubeconfigs gives the files named, which must exist, or else those that kubectl would read.
func findKubeconfigs(named []string) ([]*kubeconfig, error) {
	paths := named
	if len(paths) == 0 {
		paths = filepath.SplitList(os.Getenv(clientcmd.RecommendedConfigPathEnvVar))
	}
	if home, err := os.UserHomeDir(); len(paths) == 0 && err == nil {
		paths = []string{filepath.Join(home, clientcmd.RecommendedHomeDir, clientcmd.RecommendedFileName)}
	}
	var files []*kubeconfig
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil && len(named) > 0 {
			return nil, fmt.Errorf("read the kubeconfig: %w", err)
		}
		absolute, err := filepath.Abs(path)
		if err != nil {
			return nil, fmt.Errorf("locate the kubeconfig %s: %w", path, err)
		}
		if path != "" && !slices.ContainsFunc(files, func(f *kubeconfig) bool { return f.path == absolute }) {
			files = append(files, &kubeconfig{path: absolute})
		}
	}
	return files, nil
}

// load reads the file again. One that no longer parses keeps its contexts: it may be half saved.
func (f *kubeconfig) load() {
	config, err := clientcmd.LoadFromFile(f.path)
	if err == nil {
		err = clientcmd.ResolveLocalPaths(config)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		f.config, f.err = nil, nil
	case err != nil:
		f.err = fmt.Errorf("read the kubeconfig %s: %w", f.path, err)
	default:
		f.config, f.err = config, nil
	}
}

// stampAll changes whenever a kubeconfig does, or a file that one refers to.
func stampAll(files []*kubeconfig) string {
	var paths []string
	for _, f := range files {
		paths = append(paths, f.path)
		if f.config != nil {
			paths = append(paths, referredFiles(f.config)...)
		}
	}
	return stamp(paths)
}

func referredFiles(config *clientcmdapi.Config) []string {
	var paths []string
	for _, path := range clientcmd.GetConfigFileReferences(config) {
		if *path != "" {
			paths = append(paths, *path)
		}
	}
	return paths
}

func stamp(paths []string) string {
	slices.Sort(paths)
	var out strings.Builder
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintln(&out, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	return out.String()
}
