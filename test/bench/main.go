// Bench times Berth, through HTTP and on a real control plane, beside the yardstick of each speed target.
// It prints a table, and fails if a target is missed. docs/performance.md gives the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"berth/test/harness"
)

// A row is one line of work. It sets up what it needs through the bench, which clears it away afterwards.
type row struct {
	name string
	run  func(*bench) ([]result, error)
}

// The rows of a group run on one bench, and so share their clusters. Nothing of another group runs meanwhile.
var groups = [][]row{
	{{"read", readRules}},
	{{"edit", oneEdit}, {"five", fiveEdits}, {"five-remote", fiveEditsRemote}},
	{{"list", listPage}},
	{{"preview", previewLarge}, {"routes", otherRoutes}, {"findings-large", findingsLarge}, {"browser", inBrowser}, {"browser-whatif", whatIfInBrowser}, {"browser-findings", findingsInBrowser}},
	{{"remote", previewsRemote}, {"reset", resetConnections}, {"preview-small", previewSmall}, {"findings", findingsMedium}, {"guarded", guardedEditRemote}},
	{{"lose-small", loseZoneMedium}},
	{{"lose", loseZonesLarge}, {"drain", drainLarge}},
	{{"commands", commandsMedium}},
	{{"commands-large", commandsLarge}},
	{{"bulk", bulkEdit}},
	{{"batch", largestBatch}},
}

type options struct {
	seed  uint64
	scale float64
}

func main() {
	log.SetFlags(log.Ltime)
	var o options
	flag.Func("berth", "the `program` to measure (default: one built from this checkout)", func(path string) error {
		harness.Program = func() (string, error) { return path, nil }
		return nil
	})
	flag.Uint64Var(&o.seed, "seed", 1, "the seed from which the data is made")
	flag.Float64Var(&o.scale, "scale", 1, "the share of the full sizes to use, such as 0.1")
	only := flag.String("rows", "", "the rows to run, with commas (default all)")
	flag.Parse()
	if err := run(o, *only); err != nil {
		log.Fatal(err)
	}
}

func run(o options, only string) error {
	picked, err := pick(only)
	if err != nil {
		return err
	}
	if o.scale <= 0 {
		return errors.New("-scale must be more than zero")
	}
	installed, err := install()
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(filepath.Dir(installed)) }()
	harness.Program = func() (string, error) { return installed, nil }
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var results []result
	var failures error
	began := time.Now()
	for _, group := range groups {
		b := newBench(ctx, o)
		for _, r := range group {
			if !slices.Contains(picked, r.name) || ctx.Err() != nil {
				continue
			}
			log.Printf("running %s", r.name)
			measured, err := r.run(b)
			if results = append(results, measured...); err != nil {
				failures = errors.Join(failures, fmt.Errorf("%s: %w", r.name, err))
			}
		}
		b.close()
	}
	log.Printf("done in %s", time.Since(began).Round(time.Second))
	return errors.Join(failures, ctx.Err(), report(os.Stdout, o, results))
}

func pick(only string) ([]string, error) {
	var names []string
	for _, r := range slices.Concat(groups...) {
		names = append(names, r.name)
	}
	if only == "" {
		return names, nil
	}
	picked := strings.Fields(strings.ReplaceAll(only, ",", " "))
	for _, name := range picked {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("there is no row %q; the rows are %s", name, strings.Join(names, ", "))
		}
	}
	return picked, nil
}
