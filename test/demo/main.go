// Demo runs Berth on sandbox clusters until it is interrupted, and then removes everything.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"berth/test/sandbox"
)

type options struct {
	berth, config, info string
	karmada, large      bool
}

func main() {
	var o options
	flag.StringVar(&o.berth, "berth", "bin/berth", "the Berth `program` to run")
	flag.StringVar(&o.config, "config", "", "a config `file` for berth serve")
	flag.StringVar(&o.info, "info", "", "when ready, write the URL, tokens and paths to this `file` as JSON")
	flag.BoolVar(&o.karmada, "karmada", false, "run a Karmada control plane and two members instead of staging and production")
	flag.BoolVar(&o.large, "large", false, "run one cluster of 5,000 nodes instead of staging and production")
	flag.Parse()
	log.SetFlags(0)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, o)
	interrupted := ctx.Err() != nil
	stop()
	if err != nil && !interrupted {
		log.Fatal(err)
	}
}

func run(ctx context.Context, o options) error {
	clusters, home, first, err := start(ctx, o)
	if err != nil {
		return err
	}
	defer clusters.Stop()

	a := access{Kubeconfig: home.Path("demo.kubeconfig"), Kubectl: home.Program("kubectl")}
	if err := sandbox.WriteKubeconfig(a.Kubeconfig, clusters.Contexts()); err != nil {
		return err
	}
	berth, err := serve(ctx, o, &a)
	if err != nil {
		return err
	}
	defer berth.Kill()
	a.Link = strings.Replace(a.Link, "#", "?cluster="+first.cluster+"#", 1)
	if err := a.announce(first.hint, o); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return nil
	case <-berth.Exited():
		return fmt.Errorf("berth has exited:\n%s", berth.LogTail())
	}
}

// access is what a person or a test needs to use the demo.
type access struct {
	URL string `json:"url"`
	// Link signs in once, within five minutes.
	Link  string `json:"link"`
	Token string `json:"token"`
	// SigningKey makes more tokens, for a test that signs one out.
	SigningKey string `json:"signingKey"`
	// LimitedToken is that of LimitedUser, whose only rights are to edit in LimitedNamespace.
	LimitedToken     string `json:"limitedToken"`
	LimitedUser      string `json:"limitedUser"`
	LimitedNamespace string `json:"limitedNamespace"`
	Kubeconfig       string `json:"kubeconfig"`
	Kubectl          string `json:"kubectl"`
	Log              string `json:"log"`
}

func (a access) announce(hint string, o options) error {
	programs, err := filepath.Abs(filepath.Dir(o.berth))
	if err != nil {
		return err
	}
	fmt.Printf(`
Berth is running at %s
Sign in (once, within five minutes): %s
Its log: %s

For berth, kubectl and curl, paste this into another terminal:

export BERTH=%[1]s
export TOKEN=%[4]s
export KUBECONFIG=%q
export PATH=%q:%q:"$PATH"

%s

Ctrl-C stops and removes everything.
`, a.URL, a.Link, a.Log, a.Token, a.Kubeconfig, programs, filepath.Dir(a.Kubectl), hint)
	if o.info == "" {
		return nil
	}
	info, err := json.MarshalIndent(a, "", "  ")
	if err != nil {
		return err
	}
	// Whoever polls for the file must never read half of it.
	if err := os.WriteFile(o.info+".partial", info, 0o600); err != nil {
		return err
	}
	return os.Rename(o.info+".partial", o.info)
}
