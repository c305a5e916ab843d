package cli

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"berth/internal/api"
	"berth/internal/client"
	"berth/internal/editor"
	"berth/internal/i18n"
)

type undoOptions struct {
	writeOptions
	id string
}

func undoCommand() *cobra.Command {
	var o undoOptions
	cmd := &cobra.Command{
		Use:   "undo (KIND/NAME | --batch ID)",
		Short: "Take back an edit or a batch, after a preview",
		Long:  "Take back an object's newest edit, an earlier one, or a whole batch. What others have changed since stays.",
		Example: `  berth undo deploy/web -n shop
  berth undo deploy/web -n shop --id ID --dry-run
  berth undo --batch ID --yes`,
	}
	cmd.Flags().StringVar(&o.id, "id", "", "The `ID` of an edit in the object's history (default the newest that stands)")
	cmd.Flags().StringVar(&o.batch, "batch", "", "The `ID` of a batch")
	o.addFlags(cmd)
	c := addConnection(cmd, formatText, formatJSON)
	complete(cmd, "batch", c.completeBatches)
	cmd.ValidArgsFunction, cmd.RunE = c.completeObjects, c.run(o.run)
	return cmd
}

func (o *undoOptions) run(s *session, args []string) error {
	switch ofBatch := s.cmd.Flags().Changed("batch"); {
	case ofBatch == (len(args) > 0), ofBatch && o.id != "":
		return errors.New("either name one object, as in deploy/web, or a batch with --batch")
	case ofBatch:
		return o.rerunBatch(s, "undo")
	case o.id == "" && s.cmd.Flags().Changed("id"):
		return errors.New("--id is empty; leave it out to undo the newest edit")
	}
	if err := o.prepare(s); err != nil {
		return err
	}
	s.loadAhead()
	t, err := s.findTarget(args)
	if err != nil {
		return err
	}
	history, _, err := s.historyOf(t)
	if err != nil {
		return err
	}
	// The write names its entry, so that it cannot take back one that has been made since the preview.
	var entry editor.HistoryRow
	if i := slices.IndexFunc(history.Rows, func(e editor.HistoryRow) bool { return e.ID == o.id || o.id == "" && e.Stands() }); i >= 0 {
		entry = history.Rows[i]
	}
	request := client.Request{
		Path: actionPath(t, "undo_scheduling"), Query: query("dryRun", true, "basis", history.Basis, "deleteStuckPods", o.deleteStuckPods),
		Body: api.Undo{ID: cmp.Or(o.id, entry.ID)},
	}
	result, data, err := call[editor.Result](s, request)
	if err != nil {
		return notWritten(err)
	}
	shown := o.previewPrinter(s)
	shown.line("%s: undo the edit by %s, %s ago: %s", paint(bold, describeTarget(t)), entry.User, age(entry.Time), withReason(entry.Title, entry.Reason))
	if result.Changed {
		shown.line("\nThat leaves, in the sections that it changes:")
		shown.printRules(result.Sections)
	}
	shown.printWarnings(result.Warnings, i18n.Text{})
	_, err = o.write(s, previewedWrite{t, request, history.Basis, shown, result, data})
	return err
}
