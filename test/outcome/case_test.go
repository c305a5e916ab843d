package outcome

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A trial is one case: what was asked of a world, what Berth said, and what happened.
type trial struct {
	request
	before, after state
	said          *answer
	happened      *history
	// tallies are what the case is counted under, and mismatches where Berth was wrong.
	tallies, mismatches []string
	// inconsistent is where Berth's own answers differ, whatever happened.
	inconsistent []string
	// transcript has what was asked and answered, for a failure to print.
	transcript []string
}

func (t *trial) tally(when bool, name string) {
	if when {
		t.tallies = append(t.tallies, name)
	}
}

func (t *trial) require(holds bool, format string, args ...any) {
	if !holds {
		t.mismatches = append(t.mismatches, fmt.Sprintf(format, args...))
	}
}

// begin asks Berth, writes through it, and lets the world settle.
func (s *site) begin(ctx context.Context, r request, resource schema.GroupVersionResource) (*trial, error) {
	t := &trial{request: r, before: s.now, transcript: []string{"The request: " + r.String()}}
	var differs, err error
	if t.said, differs, err = s.ask(ctx, r); err != nil {
		return t, err
	} else if differs != nil {
		t.inconsistent = append(t.inconsistent, differs.Error())
	}
	if err := s.startRecording(t, t.said.raw); err != nil {
		return t, err
	}
	written, confirmed, err := s.write(r)
	if err != nil {
		return t, err
	}
	if confirmed != t.said.NeedsConfirmation || written.verdict() != t.said.verdict() {
		t.inconsistent = append(t.inconsistent, fmt.Sprintf("the write says %s and needs confirmation %t, unlike the preview", written.verdict(), confirmed))
	}
	if err := s.catchUp(ctx, resource, written.ResourceVersion); err != nil {
		return t, err
	}
	return t, s.settle(ctx)
}

// startRecording is called between Berth's answer and the action.
func (s *site) startRecording(t *trial, answer []byte) error {
	t.happened, t.transcript = s.record(), append(t.transcript, "Berth's answer: "+string(answer))
	if moved := s.look(s.name).summary(); moved != t.before.summary() {
		return fmt.Errorf("the world had not settled: it went on to\n%s", moved)
	}
	return nil
}

// judge compares. A mismatch counts only if it is still there after every controller has been woken.
func (s *site) judge(ctx context.Context, t *trial, compare func(*trial)) error {
	defer t.happened.stop()
	tallies := t.tallies
	once := func() {
		t.happened.mutex.Lock()
		defer t.happened.mutex.Unlock()
		t.after, t.tallies, t.mismatches = s.now, tallies, nil
		if t.happened.overdrawn {
			t.tallies = []string{overdrawn}
		} else {
			compare(t)
		}
	}
	if once(); len(t.mismatches) == 0 {
		return nil
	}
	if err := s.wakeAndSettle(ctx); err != nil {
		return err
	}
	once()
	t.tally(len(t.mismatches) == 0, "agreed only when checked again")
	return nil
}

func (t *trial) String() string {
	sections := slices.Concat(t.transcript, []string{"Before:\n" + t.before.summary()})
	if t.happened != nil {
		t.happened.stop()
		sections = append(sections, "What happened:\n"+t.happened.String(), "After:\n"+t.after.summary())
	}
	return strings.Join(append(sections, "The world before:\n"+t.before.yaml()), "\n")
}
