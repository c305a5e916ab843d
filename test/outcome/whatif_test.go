package outcome

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/internal/whatif"
	"berth/test/sandbox"
)

var (
	whatIfCases = flag.Int("whatifs", usualWhatIfs, "how many times to lose or drain nodes, at least")
	thorough    = flag.Bool("thorough", false, "do several what-ifs in a world, draw the budgets that kubectl is slow to give up on, give it longer, and let one loss in ten wait for the real pod garbage collector")
)

const (
	usualWhatIfs    = 24
	whatIfsPerWorld = 3
	// mostDependsRows is in percent.
	mostDependsRows = 15

	whatIfs, rows = "what-ifs", "rows"
	realGC        = "lose: waited for the real pod garbage collector"
)

var (
	usualInWhatIfs = []string{"lose", "drain", "row: recovers", "row: down"}
	rareInWhatIfs  = []string{
		"row: degraded", "row: blocked", "row: depends", "answer: safe", realGC, "drain: exited 0", "drain: stuck", "drain: timed out on a node, and went on",
		"nodes: one", "nodes: several", "nodes: a zone", "nodes: a pool", "nodes: by selector", "nodes: by name", "nodes: by both", "nodes were added",
		"each: compared", "fix: applied", "pods were preempted", "a pending pod", "an unready pod", "a dead node", "a cordoned node", "tight room",
		"budget: maxUnavailable: 0", "budget: maxUnavailable: 1", "budget: maxUnavailable: 25%", "budget: minAvailable: 1", "budget: minAvailable: 50%",
		"budget: an empty selector", "budget: shared by workloads", "budget: several on one pod", "budget: AlwaysAllow", "budget: over a Pod", "budget: over a Job",
		daemonSet, job, "a Job that ignores disruptions", "a bare pod", "a static pod", "emptyDir", "a template with a nodeName", "a toleration of the cordon",
		"parallel pod management", "claim templates", "local volumes", "allowed topologies", "a Deployment with a ReadWriteOnce claim", "a quota",
		"pod affinity", "pod anti-affinity", "a hard spread", "a rollout whose pods never get ready", "a rollout whose pods find no node",
	}
)

func TestWhatIfIsWhatHappens(t *testing.T) {
	again := fmt.Sprint("-whatifs 1 -thorough=", *thorough)
	counts := experiment{cases: *whatIfCases, draw: (*world).drawForWhatIfs, act: (*site).loseOrDrain, again: again}.run(t)
	for _, share := range [][2]string{
		{"answer: depends", whatIfs}, {"answer: has a row that depends", whatIfs}, {"row: depends", rows}, {"row: recovered was exact", rows}, {"row: survivors was exact", rows},
	} {
		part, whole := counts.of(share[0]), counts.of(share[1])
		t.Logf("%5.1f%% of %d %s: %s", 100*float64(part)/float64(whole), whole, share[1], share[0])
	}
	if *whatIfCases >= longRun {
		counts.requireShare(t, "row: depends", rows, mostDependsRows)
		counts.requireAll(t, rareInWhatIfs)
	}
	if *whatIfCases >= usualWhatIfs {
		counts.requireAll(t, usualInWhatIfs)
	}
}

// A whatIf is a case in which nodes are lost or drained.
type whatIf struct {
	*trial
	question whatif.Question
	// nodes are those that the question means, by name. They are all that have the value of a label, if that is set.
	nodes        []string
	label, value string
	answer       whatif.Result
	// exitedZero is said of the drain's command.
	exitedZero bool
	// void is why the case says nothing about Berth, if so.
	void string
}

func (c *whatIf) affects(pod *corev1.Pod) bool { return slices.Contains(c.nodes, pod.Spec.NodeName) }

func (s *site) loseOrDrain(ctx context.Context, last bool) (*trial, error) {
	c := s.drawWhatIf()
	act, restore := s.lose, s.bringBack
	if c.question.Action == whatif.Drain {
		act, restore = s.drain, s.uncordon
	}
	steps := []func(context.Context, *whatIf) error{s.askWhatIf, s.addNodes, act, s.judgeWhatIf, s.applyFix}
	if !last {
		steps = append(steps, restore)
	}
	for _, step := range steps {
		if err := step(ctx, c); err != nil && c.keepsPreempting() {
			c.tallies = []string{"not compared, as the scheduler went on preempting, as Berth had warned"}
			return c.trial, errEndless
		} else if err != nil || len(c.mismatches) > 0 {
			return c.trial, err
		}
	}
	return c.trial, nil
}

func (s *site) drawWhatIf() *whatIf {
	c := &whatIf{trial: &trial{before: s.now}, question: whatif.Question{Action: pick(s.dice, whatif.Lose, whatif.Drain)}}
	live := all[*corev1.Node](s.now)
	// Mostly, one asks about nodes that run something.
	first := pick(s.dice, live...)
	if pod := pick(s.dice, append(all[*corev1.Pod](s.now), &corev1.Pod{})...); pod.Spec.NodeName != "" && s.chance(70) {
		first = named[*corev1.Node](s.now, pod.Spec.NodeName)
	}
	c.label = pick(s.dice, hostKey, hostKey, hostKey, zoneKey, zoneKey, zoneKey, "pool")
	c.value = first.Labels[c.label]
	for _, node := range live {
		if node.Labels[c.label] == c.value {
			c.nodes = append(c.nodes, node.Name)
		}
	}
	if s.chance(60) {
		c.question.Selector = fmt.Sprintf("%s=%s,%s=%s", worldKey, s.name, c.label, c.value)
	} else {
		c.question.Nodes = slices.Clone(c.nodes)
	}
	if another := pick(s.dice, live...).Name; s.chance(25) && !slices.Contains(c.nodes, another) {
		c.label, c.nodes, c.question.Nodes = "", append(c.nodes, another), append(c.question.Nodes, another)
	}
	if s.chance(20) {
		c.question.Add = []whatif.Addition{{Like: pick(s.dice, first, pick(s.dice, live...)).Name, Count: s.between(1, 2)}}
	}
	c.transcript = []string{"The question: " + asJSON(c.question)}
	c.tallyQuestion()
	return c
}

func (c *whatIf) tallyQuestion() {
	q := c.question
	c.tally(true, string(q.Action))
	c.tally(true, "nodes: "+map[string]string{hostKey: "one", zoneKey: "a zone", "pool": "a pool", "": "several"}[c.label])
	c.tally(q.Nodes == nil, "nodes: by selector")
	c.tally(q.Selector == "", "nodes: by name")
	c.tally(q.Selector != "" && q.Nodes != nil, "nodes: by both")
	c.tally(q.Add != nil, "nodes were added")
	c.tally(c.before.budgetsOverlap(), "budget: several on one pod")
	c.tally(slices.ContainsFunc(all[*corev1.Pod](c.before), hasNoNode), "a pending pod")
	c.tally(slices.ContainsFunc(all[*corev1.Node](c.before), func(node *corev1.Node) bool { return node.Spec.Unschedulable }), "a cordoned node")
}

// askWhatIf asks again while the answer shows an earlier state of the world, or differs from its group's in each.
func (s *site) askWhatIf(ctx context.Context, c *whatIf) error {
	patience, cancel := context.WithTimeout(ctx, lag)
	defer cancel()
	withEach := s.chance(40) && c.label != ""
	var raw []byte
	differs := sandbox.AwaitContext(patience, func() (err error) {
		if c.answer, raw, err = s.postWhatIf(c.question); err != nil {
			return err
		}
		if !sameNames(c.answer.Nodes, c.nodes) {
			return fmt.Errorf("the nodes are %v, and %v were meant", c.answer.Nodes, c.nodes)
		}
		for _, row := range c.answer.Rows {
			if ready := len(s.now.readyPods(row.Name)); row.Namespace != s.name || row.Ready != ready {
				return fmt.Errorf("%s/%s has a row with %d ready, and this world has %d", row.Namespace, row.Name, row.Ready, ready)
			}
		}
		if withEach {
			return s.compareEach(c)
		}
		return nil
	})
	if raw == nil {
		return differs
	} else if differs != nil {
		c.inconsistent = append(c.inconsistent, differs.Error())
	}
	c.tally(withEach, "each: compared")
	return s.startRecording(c.trial, raw)
}

func (s *site) postWhatIf(q whatif.Question) (result whatif.Result, raw []byte, err error) {
	reply := s.berth.Post("/k8s/cluster/sandbox/whatif", q)
	if err := decode(reply, &result); err != nil {
		return result, nil, err
	}
	return result, reply.Data, nil
}

func (s *site) compareEach(c *whatIf) error {
	each, _, err := s.postWhatIf(whatif.Question{Action: c.question.Action, Selector: worldKey + "=" + s.name, Each: c.label, Add: c.question.Add})
	if err != nil {
		return err
	}
	at := slices.IndexFunc(each.Groups, func(group whatif.Group) bool { return group.Value == c.value })
	if at < 0 {
		return fmt.Errorf("each %s has no group %s", c.label, c.value)
	}
	if group, single := gist(each.Groups[at].Answer), gist(c.answer.Answer); group != single {
		return fmt.Errorf("each %s says %s, and the single question %s", c.label, group, single)
	}
	return nil
}

func gist(a whatif.Answer) string {
	text := fmt.Sprintf("%s, safe %t, of %v", a.Verdict, a.Safe, a.Nodes)
	for _, row := range a.Rows {
		text += fmt.Sprintf(", %s %s %d/%d/%d", row.Name, row.Verdict, row.Ready, row.Survivors, row.Recovered)
	}
	return text
}

// applyFix writes the first fix of the worst row that has one, while the nodes are still away.
func (s *site) applyFix(ctx context.Context, c *whatIf) error {
	at := slices.IndexFunc(c.answer.Rows, func(row whatif.Row) bool {
		// A fix places pods. That a template which has never run does not get ready, nobody can know.
		neverReady := row.Name == target && strings.Contains(s.badRollout, sandbox.NeverReady)
		return !neverReady && len(row.Fixes) > 0 && keepsToWorld(row.Fixes[0]) && len(s.now.readyPods(row.Name)) < row.Ready
	})
	if !s.chance(60) || at < 0 || c.void != "" {
		return nil
	}
	row := c.answer.Rows[at]
	// The fix is worded for today, when no pod of the old template is stuck yet.
	r := request{object: s.object(row.Kind, row.Name), edits: row.Fixes[0].Edits, deleteStuckPods: row.Kind == statefulSet}
	c.transcript = append(c.transcript, "Then the fix: "+r.String(), "Before the fix:\n"+s.now.summary())
	written, _, err := s.write(r)
	if err != nil {
		return err
	}
	if err := s.catchUp(ctx, resourceOf(named[metav1.Object](s.now.workloads(), row.Name)), written.ResourceVersion); err != nil {
		return err
	}
	if err := s.settle(ctx); err != nil {
		return err
	}
	c.after = s.now
	c.tally(true, "fix: applied")
	c.require(len(s.now.readyPods(row.Name)) >= row.Ready, "%s had %d ready, and has %d with its fix", row.Name, row.Ready, len(s.now.readyPods(row.Name)))
	return nil
}
