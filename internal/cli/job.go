package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/duke-git/lancet/v2/slice"
	"github.com/go-json-experiment/json/jsontext"

	"berth/internal/bulk"
	"berth/internal/client"
	"berth/internal/problem"
)

func batchPath(id string) string { return "/k8s/bulk/batches/" + url.PathEscape(id) }

func (s *session) batch(id string) (*bulk.Batch, jsontext.Value, error) {
	if id = strings.TrimSpace(id); id == "" {
		return nil, nil, errors.New("--batch is empty; " + s.commandLine(s.cluster, "history") + " lists the batches")
	}
	return call[bulk.Batch](s, client.Request{Path: batchPath(id)})
}

func (p *printer) printBatch(b *bulk.Batch) {
	p.line("%s is %s: %s.", paint(bold, "Batch "+b.Batch), b.State, countOutcomes(b.Rows))
	p.line("Begun by %s, %s ago: %s", b.User, age(b.Time), withReason(b.Title, b.Reason))
	if b.Stopped != "" {
		p.line("%s", b.Msg)
	}
	if p.printTargets(b.Rows); b.Hidden > 0 {
		p.line("and %s that you may not read, or whose cluster is out of reach", b.Hidden)
	}
}

func (o *writeOptions) jobTerms(s *session, batch string) bulk.UndoRequest {
	terms := bulk.UndoRequest{Batch: batch, WaveTimeout: o.waveTimeout, Reason: o.reason}
	if s.cmd.Flags().Changed("wave") {
		terms.Wave = &o.wave
	}
	return terms
}

// rerunBatch resumes ("apply") or undoes a recorded batch. Only the job's refusal can tell whether it would do harm.
func (o *writeOptions) rerunBatch(s *session, action string) error {
	if err := o.prepare(s); err != nil {
		return err
	}
	batch, data, err := s.batch(o.batch)
	if err != nil {
		return err
	}
	shown := o.previewPrinter(s)
	shown.printBatch(batch)
	if o.dryRun {
		s.show(data, func() { s.out.line("\nThis was a dry run: nothing was written.") })
		return nil
	}
	question := map[string]string{"apply": "Resume this batch?", "undo": "Undo this batch?"}[action]
	if err := o.consent(s, shown, question, false); err != nil {
		return err
	}
	job := bulk.ApplyRequest{UndoRequest: o.jobTerms(s, batch.Batch)}
	if err = o.runJob(s, action, job); !problem.Is(err, problem.NeedsConfirmation) {
		return notWritten(err)
	}
	impact, _ := problem.From(err).Data.(jsontext.Value)
	harm, err := client.Decode[bulk.DisruptiveTargets](impact)
	if err != nil {
		return err
	}
	shown.printTargets(slice.Map(harm.Rows, func(_ int, target bulk.DisruptiveTarget) bulk.Row { return target.Row }))
	if err := o.consent(s, shown, question, true); err != nil {
		return err
	}
	job.ImpactToken = harm.ImpactToken
	return notWritten(o.runJob(s, action, job))
}

// runJob follows a job to its end, and prints its report.
func (o *writeOptions) runJob(s *session, action string, job bulk.ApplyRequest) error {
	if err := s.out.Flush(); err != nil {
		return err
	}
	data, err := s.follow(job.Batch, client.Request{Path: "/k8s/bulk/" + action, Query: query("deleteStuckPods", o.deleteStuckPods), Body: job})
	report, _, err := decoded[bulk.Report](data, err)
	if err != nil {
		return err
	}
	again := map[string]string{"apply": "edit", "undo": "undo"}[action]
	s.show(data, func() {
		s.out.line("\n%s is %s: %s.", paint(bold, "Batch "+report.Batch), report.State, countOutcomes(report.Rows))
		if report.Stopped != "" {
			s.out.line("%s", report.Msg)
		}
		if report.State == bulk.Incomplete {
			s.out.printTargets(report.Rows)
			s.out.line("\nTo go on: %s", s.commandLine(s.cluster, again, "--batch", report.Batch))
		}
		if action == "apply" {
			s.out.line("To take it back: %s", s.commandLine(s.cluster, "undo", "--batch", report.Batch))
		}
	})
	if report.State == bulk.Incomplete {
		return errFailed
	}
	return nil
}

// follow gives a job's report. A signal cancels the job, which finishes the writes under way; a second ends the process.
func (s *session) follow(batch string, request client.Request) (report jsontext.Value, err error) {
	interrupted, stop := signal.NotifyContext(s.ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	if s.server != nil {
		defer s.server.Bulk.Wait()
	}
	ctx, hangUp := context.WithCancel(s.ctx)
	defer hangUp()
	line := s.wait()
	defer func() { line.stop() }()
	defer context.AfterFunc(interrupted, func() {
		stop()
		// A job that has no record yet cannot be named, and ends with its connection.
		if _, err := s.client.Data(ctx, client.Request{Path: batchPath(batch) + "/cancel", Body: struct{}{}}); err != nil {
			hangUp()
		}
	})()
	begun := false
	for event, err := range s.client.Events(ctx, request) {
		switch {
		case err != nil && interrupted.Err() != nil:
			return nil, failed("the job was cancelled; see %s", s.commandLine(s.cluster, "history", "--batch", batch))
		case err != nil && begun:
			return nil, fmt.Errorf("%w, which cancels the job; see %s", err, s.commandLine(s.cluster, "history", "--batch", batch))
		case err != nil:
			return nil, err
		case event.Name == "done":
			report = event.Data
		case !begun:
			// Whatever ends this process from here on, the id has been told.
			line.stop()
			s.cmd.PrintErrf("Batch %s has begun. Ctrl-C stops it.\n", harmless(batch))
			begun, line = true, s.wait()
			fallthrough
		default:
			if p, err := client.Decode[bulk.Progress](event.Data); err == nil {
				line.set(fmt.Sprintf("Wave %d of %d: %d of %d objects are settled", p.Wave, p.Waves, p.Settled, p.Total))
			}
		}
	}
	return report, nil
}
