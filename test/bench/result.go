package main

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"text/tabwriter"
	"time"
)

// A result is one line of the table.
type result struct {
	work, berth, yardstick, ratio, target string
	missed                                bool
	// sized marks a target that is set for the full size, and so is only shown at any other.
	sized bool
}

// faster wants Berth to take at most 1/times of the yardstick's time.
func faster(work string, berth, yardstick time.Duration, times float64) result {
	ratio := yardstick.Seconds() / berth.Seconds()
	return result{
		work: work, berth: brief(berth), yardstick: brief(yardstick),
		ratio: fmt.Sprintf("%.1f× faster", ratio), target: fmt.Sprintf("≥ %g×", times), missed: ratio < times,
	}
}

// within wants Berth to take at most `times` the yardstick's time.
func within(work string, berth, yardstick time.Duration, times float64) result {
	ratio := berth.Seconds() / yardstick.Seconds()
	return result{
		work: work, berth: brief(berth), yardstick: brief(yardstick),
		ratio: fmt.Sprintf("%.2f× the time", ratio), target: fmt.Sprintf("≤ %g×", times), missed: ratio > times,
	}
}

// atMost wants a figure to stay at or below a limit.
func atMost(work string, value, limit float64, unit string) result {
	return result{work: work, berth: fmt.Sprintf("%.3g%s", value, unit), target: fmt.Sprintf("≤ %g%s", limit, unit), missed: value > limit}
}

func atMostTime(work string, took time.Duration, milliseconds float64) result {
	r := atMost(work, took.Seconds()*1000, milliseconds, " ms")
	r.berth = brief(took)
	return r
}

// untargeted keeps the figures and drops the target.
func (r result) untargeted() result {
	r.target, r.missed = "", false
	return r
}

// atFullSize marks a target that means nothing at another scale.
func (r result) atFullSize() result {
	r.sized = true
	return r
}

func brief(d time.Duration) string {
	if d.Round(time.Millisecond) >= time.Second {
		return fmt.Sprintf("%.3g s", d.Seconds())
	}
	return fmt.Sprintf("%.3g ms", d.Seconds()*1000)
}

func report(out io.Writer, o options, results []result) error {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	_, _ = fmt.Fprintf(table, "\nseed %d, scale %g, %d cores\n\nWORK\tBERTH\tYARDSTICK\tRATIO\tTARGET\t\n", o.seed, o.scale, runtime.NumCPU())
	var missed error
	for _, r := range results {
		if r.sized && o.scale != 1 {
			r = r.untargeted()
		}
		verdict := ""
		if r.missed {
			verdict, missed = "MISSED", errors.New("a target was missed")
		} else if r.target != "" {
			verdict = "met"
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", r.work, r.berth, r.yardstick, r.ratio, r.target, verdict)
	}
	return errors.Join(table.Flush(), missed)
}
