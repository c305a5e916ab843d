package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"berth/test/harness"
)

// manyManifests is how many are checked at once.
const manyManifests = 1000

// A shell runs commands on an estate, each in a process of its own, in a folder that has manifests.
type shell struct {
	*bench
	estate *estate
	dir    string
	env    []string
}

func (b *bench) newShell(start func() (*estate, error)) (*shell, error) {
	e, berth, err := b.loaded(start)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "berth-commands-")
	if err != nil {
		return nil, err
	}
	b.cleanups = append(b.cleanups, func() { _ = os.RemoveAll(dir) })
	program, err := harness.Program()
	s := &shell{b, e, dir, []string{
		"HOME=" + dir, "KUBECONFIG=" + e.cluster.Kubeconfig, "URL=http://" + berth.address, "BERTH_TOKEN=" + berth.token,
		"PATH=" + filepath.Dir(program) + ":" + filepath.Dir(e.cluster.Program("kubectl")) + ":" + os.Getenv("PATH"),
		"TARGET=deploy/" + e.constrained()[0].Name + " -n " + e.constrained()[0].Namespace,
	}}
	many := e.deployments[:min(b.size(manyManifests), len(e.deployments))]
	newImage := func(d *appsv1.Deployment) { d.Spec.Template.Spec.Containers[0].Image += "-next" }
	return s, cmp.Or(err,
		s.writeManifests("one.yaml", e.constrained()[:1], newImage),
		s.writeManifests("same.yaml", many, func(*appsv1.Deployment) {}),
		s.writeManifests("changed.yaml", many, newImage))
}

func (s *shell) writeManifests(name string, deployments []*appsv1.Deployment, change func(*appsv1.Deployment)) error {
	var all bytes.Buffer
	for _, d := range deployments {
		written := &appsv1.Deployment{TypeMeta: d.TypeMeta, ObjectMeta: metav1.ObjectMeta{Name: d.Name, Namespace: d.Namespace, Labels: d.Labels}, Spec: *d.Spec.DeepCopy()}
		change(written)
		text, err := yaml.Marshal(written)
		if err != nil {
			return err
		}
		all.WriteString("---\n" + string(text))
	}
	return os.WriteFile(filepath.Join(s.dir, name), all.Bytes(), 0o600)
}

// A command is a line that succeeds, and what its output must hold.
type command struct{ line, prints string }

func (s *shell) sampler(c command) sampler {
	return mean(1, func() error {
		cmd := exec.CommandContext(s.ctx, "sh", "-c", c.line)
		cmd.Dir, cmd.Env = s.dir, s.env
		out, err := cmd.CombinedOutput()
		if err != nil || !bytes.Contains(out, []byte(c.prints)) {
			return fmt.Errorf("%s did not print %q: %w\n%.2000s", c.line, c.prints, cmp.Or(err, os.ErrInvalid), out)
		}
		return nil
	})
}

// coldCommands have a target.
var coldCommands = []command{
	{"berth why $TARGET", "Every pod is ready"},
	{"berth whatif --lose " + zoneKey + "=" + zoneOf(0), "recover"},
	{"berth check -f one.yaml", "change 1 of"},
}

var manyChecks = []command{{"berth check -f same.yaml", "change 0 of"}, {"berth check -f changed.yaml", "create 0 and change"}}

// otherCommands are in an order in which each finds what it needs.
var otherCommands = []command{
	{"berth get -A", "READY"},
	{"berth audit", "workloads"},
	{"berth edit $TARGET --tolerate drain --yes", "Changed"},
	{"berth history $TARGET", "drain"},
	{"berth undo $TARGET --yes", "Changed"},
	{"berth snapshot > cluster.yaml", ""},
	{"berth snapshot -o json > cluster.json", ""},
	{"berth check -f one.yaml --from cluster.yaml", "change 1 of"},
	{"berth check -f one.yaml --from cluster.json", "change 1 of"},
	{"berth why $TARGET --berth $URL", "deployment/"},
	{"berth check -f one.yaml --berth $URL", "change 1 of"},
	{"berth check -f changed.yaml --berth $URL", "create 0 and change"},
}

func (c command) title() string {
	title, _, _ := strings.Cut(strings.NewReplacer(" $TARGET", "", " $URL", "").Replace(c.line), " >")
	return "  " + title
}

func commandsMedium(b *bench) ([]result, error) {
	s, err := b.newShell(b.medium)
	if err != nil {
		return nil, err
	}
	samplers := []sampler{s.sampler(command{"kubectl get nodes,pods -A -o json > /dev/null", ""})}
	for _, c := range append(coldCommands, manyChecks...) {
		samplers = append(samplers, s.sampler(c))
	}
	took, err := b.interleave(3, samplers...)
	if err != nil {
		return nil, err
	}
	results := []result{{work: fmt.Sprintf("commands from a cold start, %d nodes and %d pods", s.estate.nodes, len(s.estate.pods))}}
	for i, c := range coldCommands {
		results = append(results, faster(c.title(), took[1+i], took[0], 6).atFullSize())
	}
	one, many := took[len(coldCommands)], took[1+len(coldCommands):]
	for i, c := range manyChecks {
		results = append(results, atMostTime(c.title()+", beyond one manifest", max(many[i]-one, 0), 1000))
	}
	others, err := s.timeOnce(otherCommands)
	return append(results, others...), err
}

func commandsLarge(b *bench) ([]result, error) {
	s, err := b.newShell(b.large)
	if err != nil {
		return nil, err
	}
	results, err := s.timeOnce(append(coldCommands, otherCommands...))
	return append([]result{{work: fmt.Sprintf("commands from a cold start, %d nodes and %d pods", s.estate.nodes, len(s.estate.pods))}}, results...), err
}

func (s *shell) timeOnce(commands []command) (results []result, err error) {
	for _, c := range commands {
		var took time.Duration
		if took, err = s.sampler(c)(); err != nil {
			return results, err
		}
		results = append(results, result{work: c.title(), berth: brief(took)})
	}
	return results, nil
}
