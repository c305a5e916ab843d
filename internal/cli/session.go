package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/duke-git/lancet/v2/slice"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/internal/api"
	"berth/internal/client"
	"berth/internal/k8s"
	"berth/internal/problem"
)

// sessionTTL outlasts any job. The token's key dies with the process.
const sessionTTL = 365 * 24 * time.Hour

// A session is one command's way to the API.
type session struct {
	*connection
	cmd    *cobra.Command
	ctx    context.Context
	client *client.Client
	out    *printer
	// server is nil with --berth.
	server *api.Server
	// namespace is that of -n, or else the context's.
	cluster, namespace string
	loading            sync.WaitGroup
}

// signIn acts as the kubeconfig in this process's server, under a name for histories and records.
func (s *session) signIn(name string) error {
	grant, err := s.server.Auth.Issue(k8s.Caller{AsKubeconfig: true, KubeconfigUser: name}, sessionTTL)
	s.client.Token = grant.Token
	return err
}

// findCluster asks for the cluster and the namespace that no flag or kubeconfig has named.
func (s *session) findCluster() error {
	if s.allContexts || s.cluster != "" && (s.namespace != "" || s.allNamespaces) {
		return nil
	}
	clusters, _, err := call[api.Rows[k8s.Status]](s, client.Request{Path: "/k8s/clusters"})
	if err != nil {
		return err
	}
	names := slice.Map(clusters.Rows, func(_ int, c k8s.Status) string { return c.Name })
	if s.cluster == "" && len(names) == 1 {
		s.cluster = names[0]
	}
	i := slices.Index(names, s.cluster)
	if i < 0 {
		return fmt.Errorf("--context must name one of this Berth's clusters: %s", strings.Join(names, ", "))
	}
	s.namespace = cmp.Or(s.namespace, clusters.Rows[i].Namespace, metav1.NamespaceDefault)
	return nil
}

// path is that of one of the cluster's routes, such as "findings".
func (s *session) path(route string) string { return clusterPath(s.cluster, route) }

func clusterPath(cluster, route string) string {
	return "/k8s/cluster/" + url.PathEscape(cluster) + "/" + route
}

// scope is the namespace to list in, and empty for all.
func (s *session) scope() string {
	if s.allNamespaces {
		return ""
	}
	return s.namespace
}

// query takes names and values in turn, and leaves out those that are empty or false.
func query(pairs ...any) url.Values {
	values := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" && pair[1] != false {
			values.Add(fmt.Sprint(pair[0]), fmt.Sprint(pair[1]))
		}
	}
	return values
}

// call gives a route's data, decoded and as it came.
func call[T any](s *session, r client.Request) (*T, jsontext.Value, error) {
	defer s.wait().stop()
	return decoded[T](s.client.Data(s.ctx, r))
}

// callAll is call for a list, with the rows of every page.
func callAll[T any](s *session, r client.Request) (*T, jsontext.Value, error) {
	defer s.wait().stop()
	return decoded[T](s.client.AllPages(s.ctx, r))
}

func decoded[T any](data jsontext.Value, err error) (*T, jsontext.Value, error) {
	if err != nil {
		return nil, nil, err
	}
	value, err := client.Decode[T](data)
	return value, data, err
}

// callRaw gives the whole body of a reply that is a file.
func (s *session) callRaw(r client.Request) ([]byte, error) {
	defer s.wait().stop()
	response, err := s.client.Open(s.ctx, r)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}

// show prints a route's data for -o json, and otherwise calls what prints it for people.
func (s *session) show(data jsontext.Value, forPeople func()) {
	if s.format == formatJSON {
		s.out.json(data)
	} else {
		forPeople()
	}
}

// warn tells the user something on standard error, below what has been printed.
func (s *session) warn(format string, args ...any) {
	_ = s.out.Flush() // the last Flush reports it
	errs := newPrinter(s.cmd.ErrOrStderr())
	errs.line("%s "+format, append([]any{paint(yellow, "Warning:")}, args...)...)
	_ = errs.Flush() // there is nowhere left to say so
}

func (s *session) warnOf(warnings []problem.Warning) {
	for _, warning := range warnings {
		s.warn("%s", warning.Msg)
	}
}
