// Package quota counts what callers hold of something finite, so that neither one nor all of them can exhaust it.
package quota

import "sync"

// A Limit is the most that may be held at once.
type Limit struct{ PerCaller, Total int64 }

// A Counter knows how much each caller holds. Its zero value is ready to use.
type Counter struct {
	mu       sync.Mutex
	total    int64
	byCaller map[string]int64
}

// A Claim is what one request holds. It is not safe for concurrent use.
type Claim struct {
	counter *Counter
	limit   Limit
	caller  string
	held    int64
}

// Claim returns a claim that holds nothing yet.
func (c *Counter) Claim(limit Limit, caller string) *Claim {
	return &Claim{counter: c, limit: limit, caller: caller}
}

// Total is what all callers hold.
func (c *Counter) Total() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.total
}

// Grow adds to the claim, and never waits. One that cannot grow is released in the same step: claims
// that grow side by side would otherwise all fail for room that each is about to give up.
func (c *Claim) Grow(amount int64) bool {
	c.counter.mu.Lock()
	defer c.counter.mu.Unlock()
	if c.counter.total+amount > c.limit.Total || c.counter.byCaller[c.caller]+amount > c.limit.PerCaller {
		c.add(-c.held)
		return false
	}
	c.add(amount)
	return true
}

// Release gives back all that the claim holds.
func (c *Claim) Release() {
	c.counter.mu.Lock()
	defer c.counter.mu.Unlock()
	c.add(-c.held)
}

func (c *Claim) add(amount int64) {
	counter := c.counter
	if counter.byCaller == nil {
		counter.byCaller = map[string]int64{}
	}
	c.held += amount
	counter.total += amount
	if counter.byCaller[c.caller] += amount; counter.byCaller[c.caller] == 0 {
		delete(counter.byCaller, c.caller)
	}
}
