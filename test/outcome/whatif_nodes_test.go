package outcome

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"berth/test/sandbox"
)

func (w *world) node(name string) sandbox.Node {
	return w.nodes[slices.IndexFunc(w.nodes, func(node sandbox.Node) bool { return node.Name == name })]
}

// addNodes makes the nodes that the question adds, as their models were when they were new.
func (s *site) addNodes(ctx context.Context, c *whatIf) error {
	var added []sandbox.Node
	for _, addition := range c.question.Add {
		for range addition.Count {
			node := s.node(addition.Like)
			node.Name = fmt.Sprint(s.name, "-", len(s.nodes))
			s.nodes, added = append(s.nodes, node), append(added, node)
			if model := named[*storagev1.CSINode](s.now, addition.Like); model != nil {
				if err := s.create(ctx, []string{s.manifest(storageV1, "CSINode", node.Name, "spec: %s", asJSON(model.Spec))}); err != nil {
					return err
				}
			}
		}
	}
	return s.register(ctx, added)
}

// register adds nodes, and lets the world settle. No DaemonSet shows that it has yet to notice them, so all are woken.
func (s *site) register(ctx context.Context, added []sandbox.Node) error {
	if len(added) == 0 {
		return nil
	}
	var names []string
	for _, node := range added {
		// A real node starts its DaemonSets before it is ready for other pods.
		node.Cordoned, names = len(all[*appsv1.DaemonSet](s.now)) > 0, append(names, node.Name)
		if err := s.AddNode(ctx, node); err != nil {
			return err
		}
		if err := s.awaitNode(ctx, node.Name, true); err != nil {
			return err
		}
	}
	if err := s.wakeAndSettle(ctx); err != nil {
		return err
	}
	return s.open(ctx, names)
}

func (s *site) awaitNode(ctx context.Context, name string, exists bool) error {
	return sandbox.AwaitContext(ctx, func() error {
		if _, seen, _ := s.stores[nodes].GetByKey(name); seen != exists {
			return fmt.Errorf("the watch is behind on node %s", name)
		}
		return nil
	})
}

// lose deletes the Nodes. The pod garbage collector would take their pods after about a minute, and mostly that is done for it at once.
func (s *site) lose(ctx context.Context, c *whatIf) error {
	c.happened.lose(c.nodes)
	orphans := slices.DeleteFunc(all[*corev1.Pod](s.now), func(pod *corev1.Pod) bool { return !c.affects(pod) })
	for _, name := range c.nodes {
		if err := s.RemoveNode(ctx, name); err != nil {
			return err
		}
	}
	for _, name := range c.nodes {
		if err := s.awaitNode(ctx, name, false); err != nil {
			return err
		}
	}
	if s.chance(10) && *thorough {
		c.tally(true, realGC)
		orphans = nil
	}
	for _, pod := range orphans {
		if err := s.CollectPod(ctx, s.name, pod.Name); ignoreNotFound(err) != nil {
			return err
		}
	}
	if err := s.settle(ctx); err != nil {
		return err
	}
	return s.endTolerations(ctx, c.happened.expire)
}

// bringBack makes the lost nodes anew, for the world's next case.
func (s *site) bringBack(ctx context.Context, c *whatIf) error {
	var lost []sandbox.Node
	for _, name := range c.nodes {
		lost = append(lost, s.node(name))
	}
	return s.register(ctx, lost)
}

// uncordon opens the drained nodes for the world's next case. Now and then one is forgotten.
func (s *site) uncordon(ctx context.Context, c *whatIf) error {
	return s.open(ctx, slices.DeleteFunc(slices.Clone(c.nodes), func(string) bool { return s.chance(10) }))
}

// open uncordons those of some nodes that are cordoned, and lets the world settle.
func (s *site) open(ctx context.Context, names []string) error {
	cordoned := slices.DeleteFunc(all[*corev1.Node](s.now), func(node *corev1.Node) bool { return !node.Spec.Unschedulable || !slices.Contains(names, node.Name) })
	if len(cordoned) == 0 {
		return nil
	}
	for _, node := range cordoned {
		if err := s.patch(ctx, node, `{"spec": {"unschedulable": null}}`); err != nil {
			return err
		}
	}
	return s.settle(ctx)
}
