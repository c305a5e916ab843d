package outcome

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/test/sandbox"
)

const (
	// evictionRetry is kubectl's. jobBackoff is how long a Job waits after its second failure.
	evictionRetry, jobBackoff = 5 * time.Second, 20 * time.Second
	longestDrain              = 10 * time.Minute
)

var (
	timeoutFlag  = regexp.MustCompile(`--timeout=\S+`)
	skipWaitFlag = regexp.MustCompile(`--skip-wait-for-delete-timeout=\S+`)
	cordonedLine = regexp.MustCompile(`(?m)^node/(\S+) (?:already )?cordoned$`)
	timedOutLine = regexp.MustCompile(`unable to drain node "(\S+)" due to error: .*(?:global timeout reached|context deadline exceeded)`)
)

// A drainLog is what kubectl drain has printed so far.
type drainLog string

func readDrainLog(path string) drainLog {
	text, _ := os.ReadFile(path) // Spawn made it
	return drainLog(text)
}

func (l drainLog) says(format string, args ...any) bool {
	return strings.Contains(string(l), fmt.Sprintf(format, args...))
}

// ahead gives the node that kubectl is at, and those after it.
func (l drainLog) ahead() (nodes []string) {
	for _, match := range cordonedLine.FindAllStringSubmatch(string(l), -1) {
		if node := match[1]; !l.says("node/%s drained\n", node) && !l.says("unable to drain node %q", node) {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// drain runs Berth's command. Only its timeouts are shortened: that for a dead node's pods, and that for a node which may hold up later ones.
func (s *site) drain(ctx context.Context, c *whatIf) error {
	line := skipWaitFlag.ReplaceAllString(c.answer.Command, "--skip-wait-for-delete-timeout=1")
	c.require(c.answer.Counts.Blocked == 0 || timeoutFlag.MatchString(line), "something is blocked, and the command has no timeout")
	goesOn := len(c.nodes) > 1 && timeoutFlag.MatchString(line)
	if goesOn {
		line = timeoutFlag.ReplaceAllString(line, fmt.Sprint("--timeout=", s.enoughTime(c)))
	}
	cmd, path := s.Shell(line), s.Path(fmt.Sprint("drain-", s.name, "-", time.Now().UnixNano(), ".log"))
	kubectl, err := sandbox.Spawn(cmd, path)
	if err != nil {
		return err
	}
	stuckAt, err := s.followDrain(ctx, c, kubectl, path, goesOn)
	kubectl.Kill()
	log := readDrainLog(path)
	c.exitedZero, c.transcript = cmd.ProcessState.Success(), append(c.transcript, "$ "+line+"\n"+string(log))
	if err != nil {
		return err
	}
	timedOut := timedOutLine.FindAllStringSubmatch(string(log), -1)
	if slices.ContainsFunc(timedOut, func(match []string) bool { return !stuckAt[match[1]] }) {
		c.void = "kubectl timed out before it was seen to be stuck"
	}
	c.tally(c.exitedZero, "drain: exited 0")
	c.tally(len(stuckAt) > 0, "drain: stuck")
	c.tally(len(timedOut) > 0, "drain: timed out on a node, and went on")
	if err := s.settle(ctx); err != nil {
		return err
	}
	return s.endTolerations(ctx, c.happened.expire)
}

// enoughTime is for a node whose pods must go one after another, each waiting for the successor of the last.
func (s *site) enoughTime(c *whatIf) time.Duration {
	most, extra := 1, time.Duration(0)
	for _, budget := range all[*policyv1.PodDisruptionBudget](s.now) {
		covered := slices.DeleteFunc(s.now.coveredBy(budget), func(pod *corev1.Pod) bool { return !c.affects(pod) })
		for _, count := range occupancy(covered) {
			most = max(most, count)
		}
		if slices.ContainsFunc(covered, func(pod *corev1.Pod) bool { return controllerKind(pod) == job }) {
			extra = jobBackoff
		}
	}
	if *thorough {
		most += 2
	}
	return time.Duration(most+1)*evictionRetry - time.Second + extra
}

// followDrain returns when kubectl has ended, or is stuck and would change nothing more. It gives the nodes at which it was stuck.
func (s *site) followDrain(ctx context.Context, c *whatIf, kubectl *sandbox.Process, path string, goesOn bool) (stuckAt map[string]bool, err error) {
	stuckAt = map[string]bool{}
	deadline, ticks, judged := time.After(longestDrain), time.Tick(quiet), ""
	for {
		select {
		case <-kubectl.Exited():
			return stuckAt, nil
		case <-deadline:
			return nil, fmt.Errorf("kubectl still runs after %s", longestDrain)
		case <-ticks:
		}
		log := readDrainLog(path)
		ahead := log.ahead()
		moment := func() string {
			return fmt.Sprint(readDrainLog(path).ahead(), len(s.look(s.name).beingEvicted(c, log, ahead[0])), s.look(s.name).summary())
		}
		if len(ahead) == 0 || !log.says("evicting pod") || moment() == judged {
			continue
		}
		judged = moment()
		stuck, err := s.isStuck(ctx, c, log, ahead[0])
		if err != nil {
			return nil, err
		}
		if !stuck || moment() != judged {
			delete(stuckAt, ahead[0])
		} else if stuckAt[ahead[0]] = true; len(ahead) == 1 || !goesOn {
			return stuckAt, nil
		}
	}
}

// beingEvicted gives the pods of a node that kubectl waits for. One that has come back there under the same name is not among them.
func (s state) beingEvicted(c *whatIf, log drainLog, node string) []*corev1.Pod {
	return slices.DeleteFunc(all[*corev1.Pod](s), func(pod *corev1.Pod) bool {
		was := named[*corev1.Pod](c.before, pod.Name)
		cameBack := was != nil && was.UID != pod.UID && was.Spec.NodeName == node
		return pod.Spec.NodeName != node || cameBack || !log.says("evicting pod %s/%s\n", pod.Namespace, pod.Name)
	})
}

// skips is asked of a settled world, where only a dead node has terminating pods. They never go, and the command may say not to wait for them.
func (c *whatIf) skips(pod *corev1.Pod) bool {
	return !isActive(pod) && skipWaitFlag.MatchString(c.answer.Command)
}

// isStuck reports whether, with the world settled, the API server refuses to evict each pod that kubectl waits for, or no kubelet will remove it.
func (s *site) isStuck(ctx context.Context, c *whatIf, log drainLog, node string) (bool, error) {
	if err := s.settle(ctx); err != nil {
		return false, err
	}
	waitedFor := slices.DeleteFunc(s.now.beingEvicted(c, log, node), c.skips)
	for _, pod := range waitedFor {
		if !isActive(pod) {
			continue
		}
		eviction := &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Name: pod.Name}, DeleteOptions: &metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}}
		err := s.Client.PolicyV1().RESTClient().Post().AbsPath("/api/v1").Namespace(s.name).Resource("pods").Name(pod.Name).SubResource("eviction").
			MaxRetries(0).Body(eviction).Do(ctx).Error()
		if err == nil || apierrors.IsNotFound(err) {
			return false, nil
		} else if !apierrors.IsTooManyRequests(err) && !strings.Contains(err.Error(), "more than one PodDisruptionBudget") {
			return false, err
		}
	}
	// A refusal may be for the very eviction that kubectl has under way. That shows in the budget first, and then in the pod.
	budgets, err := s.Client.PolicyV1().PodDisruptionBudgets(s.name).List(ctx, metav1.ListOptions{})
	if err != nil || slices.ContainsFunc(budgets.Items, func(b policyv1.PodDisruptionBudget) bool { return len(b.Status.DisruptedPods) > 0 }) {
		return false, err
	}
	if current, err := s.hasAllPods(ctx); !current {
		return false, err
	}
	// While it waits, the tolerations of a dead node run out. If that changes anything, the drain is judged anew.
	return len(waitedFor) > 0, s.endTolerations(ctx, func(pod *corev1.Pod) bool { return c.happened.existed[pod.UID] && c.happened.expire(pod) })
}
