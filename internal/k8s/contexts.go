package k8s

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // the one auth-provider that kubectl still has
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

const (
	// InClusterName is the name of the cluster that a pod reaches with its service account.
	InClusterName     = "in-cluster"
	podNamespaceFile  = "/var/run/secrets/kubernetes.io/serviceaccount/namespace"
	fallbackNamespace = "default"
)

// A Context is a cluster that is given outright, and never changes.
type Context struct {
	Name, Namespace string
	Config          *rest.Config
	// Err is why it has no Config.
	Err error
	// Files, if set, takes the place of Config.
	Files *Files
}

func targetsOf(ctx context.Context, contexts []Context) map[string]target {
	targets := map[string]target{}
	for _, c := range contexts {
		if c.Files != nil {
			c.Config = c.Files.serve(ctx)
		}
		targets[c.Name] = target{config: c.Config, namespace: c.Namespace, err: c.Err, offline: c.Files}
	}
	return targets
}

// A target is where a context leads, or why it leads nowhere.
type target struct {
	config    *rest.Config
	namespace string
	err       error
	offline   *Files
	// source and files tell whether the context has changed since it was resolved.
	source *clientcmdapi.Config
	files  string
}

func (t target) same(other target) bool {
	return t.err == nil && other.err == nil && t.files == other.files && reflect.DeepEqual(t.source, other.source)
}

// resolveContexts gives every context of the files by its cluster name. A file that has never parsed
// stands under its own name, so that its error is seen.
func resolveContexts(files []*kubeconfig) map[string]target {
	targets := map[string]target{}
	add := func(name string, t target) {
		for _, taken := targets[name]; taken; _, taken = targets[name] {
			name += "'"
		}
		targets[name] = t
	}
	for _, f := range files {
		switch {
		case f.config != nil:
			for name := range f.config.Contexts {
				add(clusterName(name, f, files), resolveContext(name, f, files))
			}
		case f.err != nil:
			add(filepath.Base(f.path), target{err: f.err})
		}
	}
	return targets
}

// clusterName is the context's name, with its file as a suffix where another file defines it too.
func clusterName(context string, own *kubeconfig, files []*kubeconfig) string {
	rivals := slices.DeleteFunc(slices.Clone(files), func(f *kubeconfig) bool {
		return f == own || f.config == nil || f.config.Contexts[context] == nil
	})
	base := filepath.Base(own.path)
	switch {
	case len(rivals) == 0:
		return context
	case slices.ContainsFunc(rivals, func(f *kubeconfig) bool { return filepath.Base(f.path) == base }):
		return context + "@" + own.path
	default:
		return context + "@" + base
	}
}

// resolveContext looks for the context's server and user in its own file first: files that all call
// theirs "default" must not lend them to each other.
func resolveContext(name string, own *kubeconfig, files []*kubeconfig) target {
	context := own.config.Contexts[name]
	source := clientcmdapi.NewConfig()
	source.Contexts[name] = context
	for _, f := range slices.Backward(append([]*kubeconfig{own}, files...)) {
		if f.config == nil {
			continue
		}
		if cluster := f.config.Clusters[context.Cluster]; cluster != nil {
			source.Clusters[context.Cluster] = cluster
		}
		if user := f.config.AuthInfos[context.AuthInfo]; user != nil {
			source.AuthInfos[context.AuthInfo] = user
		}
	}
	config, err := restConfig(name, source)
	return target{config: config, namespace: context.Namespace, err: err, source: source, files: stamp(referredFiles(source))}
}

func restConfig(name string, source *clientcmdapi.Config) (*rest.Config, error) {
	context := source.Contexts[name]
	cluster, user := source.Clusters[context.Cluster], source.AuthInfos[context.AuthInfo]
	switch {
	case context.Cluster == "":
		return nil, errors.New("the context names no cluster")
	case cluster == nil:
		return nil, fmt.Errorf("no kubeconfig defines its cluster %q", context.Cluster)
	case cluster.Server == "":
		return nil, fmt.Errorf("its cluster %q has no server", context.Cluster)
	case user == nil && context.AuthInfo != "" && !strings.HasPrefix(cluster.Server, "http://"):
		return nil, fmt.Errorf("no kubeconfig defines its user %q", context.AuthInfo)
	}
	// An auth-provider saves the tokens that it refreshes, in the file that its user came from.
	saveTo := &clientcmd.ClientConfigLoadingRules{}
	if user != nil {
		saveTo.ExplicitPath = user.LocationOfOrigin
	}
	return clientcmd.NewNonInteractiveClientConfig(*source.DeepCopy(), name, &clientcmd.ConfigOverrides{}, saveTo).ClientConfig()
}

// inClusterTarget is the cluster that this pod runs in, reached with its service account.
func inClusterTarget() (target, error) {
	config, err := rest.InClusterConfig()
	if err != nil {
		return target{}, err
	}
	namespace, _ := os.ReadFile(podNamespaceFile) // only a hint of where to look first
	return target{config: config, namespace: string(namespace)}, nil
}
