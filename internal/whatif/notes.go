package whatif

import (
	"berth/internal/i18n"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
)

// notesOf lists what else to know of one workload.
func (q *inquiry) notesOf(j *judged) (notes []i18n.Text) {
	note := func(applies bool, text i18n.Text) {
		if applies {
			notes = append(notes, text)
		}
	}
	drains := q.Action == Drain
	note(j.Preempted > 0 && !j.Short, i18n.T("Pods of higher priority may preempt %d of its pods, whatever its budget says.", j.Preempted))
	note(j.Marks.Has(state.UsesEmptyDir), i18n.T("The data in its pods' emptyDir volumes is lost."))
	note(drains && j.Marks.Has(state.DoNotDisrupt), i18n.T("Its pods are marked %s. Karpenter waits for such a pod, and kubectl drain does not.", state.DoNotDisruptAnnotation))
	note(drains && j.Marks.Has(state.NotSafeToEvict), i18n.T("Its pods are marked %s. The Cluster Autoscaler leaves their node, and kubectl drain does not.", state.SafeToEvictAnnotation+": false"))
	manager := q.managerOf(j)
	note(manager.Kind != "" && j.Short, i18n.T("%s %s makes it, so change its rules there.", manager.Kind, manager.Name))
	return notes
}

// contents is what the pods and nodes of a set have that kubectl drain or an operator must know of.
type contents struct {
	// staying counts the pods of DaemonSets and static ones, bare those with no controller, and emptyDirs the others that have such a volume.
	staying, bare, emptyDirs int
	// daemonSets is true if some pod is a DaemonSet's, and otherDaemonSets if that is of a custom kind, which kubectl cannot look up.
	daemonSets, otherDaemonSets bool
	// down counts the nodes that are, and marked those that an autoscaler is asked to keep.
	down, marked int
}

func contentsOf(set nodeSet) (c contents) {
	for _, n := range set.nodes {
		if n.Down {
			c.down++
		}
		if n.Marks.Has(state.DoNotDisrupt | state.ScaleDownDisabled) {
			c.marked++
		}
		for _, p := range n.Pods {
			c.add(p)
		}
	}
	return c
}

func (c *contents) add(p *state.Pod) {
	if p.StaysOnNode() {
		isDaemon := p.Owner.Kind == "DaemonSet"
		c.staying, c.daemonSets, c.otherDaemonSets = c.staying+1, c.daemonSets || isDaemon, c.otherDaemonSets || isDaemon && p.Owner.Group != "apps"
		return
	}
	if p.Owner.Kind == "" {
		c.bare++
	}
	if p.Marks.Has(state.UsesEmptyDir) {
		c.emptyDirs++
	}
}

// notes lists what else to know of a whole answer.
func (q *inquiry) notes(c contents, outcome *simulate.Disruptions) (notes []i18n.Text) {
	note := func(applies bool, text i18n.Text) {
		if applies {
			notes = append(notes, text)
		}
	}
	drains := q.Action == Drain
	note(drains && mayBlock(outcome), i18n.T("The command gives up on a blocked node after its timeout, and goes on to the next. With --disable-eviction it would delete those pods, whatever their budgets say."))
	note(len(outcome.Victims) > 0, i18n.T("The scheduler may preempt pods of lower priority to make room (%d). Where it has a choice, it may pick others than those shown.", len(outcome.Victims)))
	note(drains && c.bare > 0, i18n.T("--force deletes the pods that have no controller (%d), and nothing makes them again.", c.bare))
	note(drains && c.emptyDirs > 0, i18n.T("--delete-emptydir-data is for the pods that have an emptyDir volume (%d), whose data is lost.", c.emptyDirs))
	note(drains && c.down > 0, i18n.T("Pods on a node that is down stay Terminating until the node is deleted, and the command does not wait for them."))
	note(drains && c.marked > 0, i18n.T("Some of the nodes are marked for an autoscaler to leave alone (%d). kubectl drain does not heed that.", c.marked))
	note(drains && c.staying > 0, i18n.T("The pods of DaemonSets, and static pods, stay on the nodes (%d).", c.staying))
	note(!drains && c.staying > 0, i18n.T("The pods of DaemonSets, and static pods, go with their nodes (%d). A DaemonSet has a row only if it loses all its pods.", c.staying))
	return notes
}
