package placement

const noDomain = -1

// A topology numbers the values that nodes have for one label key.
type topology struct {
	key string
	// domainOf is indexed by a host's slot.
	domainOf []int32
	values   []string
	domains  map[string]int32
	members  [][]*host
	// perNode is true where no two nodes share a value, as with host names.
	perNode bool
}

func (m *Model) topology(key string) *topology {
	if known, found := m.topologies.Load(key); found {
		return known.(*topology)
	}
	t := &topology{key: key, domainOf: make([]int32, m.slots), domains: map[string]int32{}, perNode: true}
	for _, h := range m.nodes {
		t.domainOf[h.slot] = noDomain
		if value, found := h.api.Labels[key]; found {
			t.join(h, value)
		}
	}
	if len(t.values) > 0 { // a key that is still being typed is not worth keeping
		m.topologies.Store(key, t)
	}
	return t
}

func (t *topology) join(h *host, value string) {
	domain, found := t.domains[value]
	if !found {
		domain = int32(len(t.values))
		t.domains[value] = domain
		t.values = append(t.values, value)
		t.members = append(t.members, nil)
	}
	t.perNode = t.perNode && !found
	t.domainOf[h.slot] = domain
	t.members[domain] = append(t.members[domain], h)
}

func (t *topology) covers(h *host) bool { return t.domainOf[h.slot] != noDomain }

func (t *topology) having(value string) []*host {
	if domain, found := t.domains[value]; found {
		return t.members[domain]
	}
	return nil
}

// A census counts pods in each domain of a topology.
type census struct {
	*topology
	pods  []int32
	total int
}

func (m *Model) census(key string) *census {
	t := m.topology(key)
	return &census{topology: t, pods: make([]int32, len(t.values))}
}

func (c *census) add(h *host, delta int) {
	if c.covers(h) {
		c.pods[c.domainOf[h.slot]] += int32(delta)
		c.total += delta
	}
}

// around counts the pods in a node's domain: none, for a node without the key.
func (c *census) around(h *host) int {
	if !c.covers(h) {
		return 0
	}
	return int(c.pods[c.domainOf[h.slot]])
}

// above lists the values of the domains that hold more pods than that.
func (c *census) above(pods int) []string {
	var values []string
	for domain, value := range c.values {
		if int(c.pods[domain]) > pods {
			values = append(values, value)
		}
	}
	return values
}
