package placement

import "slices"

// KeepNodes removes every node that a fresh list did not name.
func (m *Model) KeepNodes(listed func(name string) bool) {
	m.mu.RLock()
	names := hostNames(m.nodes, len(m.nodes))
	m.mu.RUnlock()
	for _, name := range slices.DeleteFunc(names, listed) {
		m.RemoveNode(name)
	}
}

// KeepPods removes every pod that a fresh list did not name.
func (m *Model) KeepPods(listed func(namespace, name string) bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for namespace, ns := range m.namespaces {
		for name := range ns.pods {
			if !listed(namespace, name) {
				m.removePod(namespace, name)
			}
		}
	}
}

// WithoutPods makes a model of the same nodes, and no pods.
func (m *Model) WithoutPods() *Model {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.withoutPods()
}

func (m *Model) withoutPods() *Model {
	bare := NewModel()
	for _, h := range m.nodes {
		bare.SetNode(h.Node)
	}
	return bare
}

func (m *Model) clone() *Model {
	m.mu.RLock()
	defer m.mu.RUnlock()
	clone := m.withoutPods()
	for _, ns := range m.namespaces {
		for _, p := range ns.pods {
			clone.addPod(p)
		}
	}
	return clone
}
