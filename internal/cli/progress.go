package cli

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"
)

// progressEvery is also the delay before the line first shows, so that a quick answer has none.
const progressEvery = 500 * time.Millisecond

// A progress is one line on standard error that is redrawn. It shows only on a terminal.
type progress struct {
	text    atomic.Pointer[string]
	cancel  context.CancelFunc
	drawing sync.WaitGroup
}

// wait shows a line until it is stopped.
func (s *session) wait() *progress {
	ctx, cancel := context.WithCancel(context.Background())
	p := &progress{cancel: cancel}
	p.set("Waiting for " + cmp.Or(s.cluster, "the cluster"))
	if s.allContexts {
		p.set("Waiting for the clusters")
	}
	out := s.cmd.ErrOrStderr()
	fd, onTerminal := terminalOf(out)
	if !onTerminal {
		return p
	}
	p.drawing.Go(func() {
		const erase = "\r\x1b[K"
		for began, drawn := time.Now(), false; ; drawn = true {
			select {
			case <-ctx.Done():
				if drawn {
					_, _ = fmt.Fprint(out, erase)
				}
				return
			case <-time.After(progressEvery):
			}
			line := []rune(fmt.Sprintf("%s (%s)", harmless(*p.text.Load()), time.Since(began).Round(time.Second)))
			// A line that wraps cannot be erased.
			if width, _, _ := term.GetSize(fd); width > 0 {
				line = line[:min(len(line), width-1)]
			}
			_, _ = fmt.Fprint(out, erase, string(line))
		}
	})
	return p
}

func (p *progress) set(text string) { p.text.Store(&text) }

// stop erases the line.
func (p *progress) stop() {
	p.cancel()
	p.drawing.Wait()
}
