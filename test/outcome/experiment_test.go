package outcome

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first world; each next one takes the next")
	failures  = flag.Int("failures", 5, "how many worlds may fail before no more are built")
	atOnce    = flag.Int("worlds", 24, "how many worlds run at once")
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A tally counts the cases by what they held and what came of them.
type tally struct {
	sync.Mutex
	counts map[string]int
}

func (t *tally) add(names ...string) {
	t.Lock()
	defer t.Unlock()
	for _, name := range names {
		t.counts[name]++
	}
}

func (t *tally) of(name string) int {
	t.Lock()
	defer t.Unlock()
	return t.counts[name]
}

func (t *tally) requireAll(test *testing.T, names []string) {
	for _, name := range names {
		if t.of(name) == 0 {
			test.Errorf("no case had %q, so nothing holds it against the cluster", name)
		}
	}
}

func (t *tally) requireShare(test *testing.T, part, whole string, mostPercent int) {
	if t.of(part)*100 > t.of(whole)*mostPercent {
		test.Errorf("%q is %d of %d %s, which is over %d%%", part, t.of(part), t.of(whole), whole, mostPercent)
	}
}

const failed = "worlds that failed"

// An experiment does at least so many cases, in worlds that share one new cluster.
type experiment struct {
	cases int
	draw  func(*world)
	// act does one case, which may be the last of its world.
	act func(s *site, ctx context.Context, last bool) (*trial, error)
	// again has the flags that, with its seed, run one world again.
	again string
}

func (e experiment) run(t *testing.T) *tally {
	c, counts := startCluster(t), &tally{counts: map[string]int{}}
	statefulMaxUnavailable := c.keepsStatefulMaxUnavailable(t)
	t.Logf("StatefulSets have maxUnavailable: %t", statefulMaxUnavailable)
	var worlds []*world
	for left := e.cases; left > 0; left -= worlds[len(worlds)-1].cases {
		w := emptyWorld(*firstSeed+uint64(len(worlds)), statefulMaxUnavailable)
		e.draw(w)
		worlds = append(worlds, w)
	}
	t.Logf("seeds %d to %d", *firstSeed, *firstSeed+uint64(len(worlds))-1)

	var group errgroup.Group
	group.SetLimit(*atOnce)
	ended := make(chan *world, len(worlds))
	for batch := range slices.Chunk(worlds, *atOnce) {
		var gone []*world
		for len(ended) > 0 {
			gone = append(gone, <-ended)
		}
		if err := c.swapNodes(t.Context(), gone, batch); err != nil || counts.of(failed) >= *failures {
			t.Errorf("stopped before seed %d: %v", batch[0].seed, cmp.Or(err, errors.New("too many worlds have failed")))
			break
		}
		for _, w := range batch {
			group.Go(func() error {
				defer func() { ended <- w }()
				s := &site{cluster: c, world: w}
				if err := e.runIn(t.Context(), s, counts); err != nil {
					counts.add(failed)
					t.Errorf("with -run %s -seed %d %s: %v", t.Name(), s.seed, e.again, err)
				}
				return s.remove(t.Context())
			})
		}
	}
	must(t, group.Wait())
	for _, name := range slices.Sorted(maps.Keys(counts.counts)) {
		t.Logf("%6d %s", counts.of(name), name)
	}
	return counts
}

// runIn builds a world and does its cases, up to the first that fails.
func (e experiment) runIn(ctx context.Context, s *site, counts *tally) error {
	defer s.histories.Delete(s.name)
	if err := s.build(ctx); err != nil {
		return err
	}
	for left := s.cases; left > 0; left-- {
		t, err := e.act(s, ctx, left == 1)
		counts.add(slices.AppendSeq(t.tallies, maps.Keys(s.features))...)
		if wrong := slices.Concat(t.mismatches, t.inconsistent); err == nil && len(wrong) > 0 {
			err = errors.New(strings.Join(wrong, "; "))
		}
		if errors.Is(err, errEndless) {
			break
		} else if err != nil {
			return errors.Join(err, errors.New(t.String()))
		}
	}
	return nil
}
