package cli

import (
	"cmp"
	"errors"

	"github.com/duke-git/lancet/v2/slice"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"berth/internal/bulk"
	"berth/internal/client"
	"berth/internal/editor"
	"berth/internal/i18n"
	"berth/internal/inventory"
)

func historyCommand() *cobra.Command {
	var id string
	cmd := &cobra.Command{
		Use:   "history [KIND/NAME | --batch ID]",
		Short: "List recent edits and batches",
		Example: `  berth history -A
  berth history deploy/web -n shop
  berth history --batch ID`,
	}
	cmd.Flags().StringVar(&id, "batch", "", "Show the batch with this `ID`, and each of its objects")
	c := addConnection(cmd, formatText, formatJSON)
	c.addAllNamespaces(cmd)
	complete(cmd, "batch", c.completeBatches)
	cmd.ValidArgsFunction = c.completeObjects
	cmd.RunE = c.run(func(s *session, args []string) error {
		switch ofBatch := cmd.Flags().Changed("batch"); {
		case ofBatch && len(args) > 0:
			return errors.New("an object's name does not go with --batch")
		case len(args) > 0:
			return s.showHistory(args)
		case !ofBatch:
			return s.showRecent()
		}
		batch, data, err := s.batch(id)
		if err == nil {
			s.show(data, func() { s.out.printBatch(batch) })
		}
		return err
	})
	return cmd
}

func (s *session) historyOf(t editor.Target) (*editor.Listing[editor.HistoryRow], jsontext.Value, error) {
	history, data, err := call[editor.Listing[editor.HistoryRow]](s, client.Request{Path: actionPath(t, "list_history")})
	return history, data, s.suggest(t, err)
}

func withReason(title i18n.Text, reason string) string {
	if reason == "" {
		return title.String()
	}
	return title.String() + ` ("` + reason + `")`
}

func editInWords(title i18n.Text, reason string, undone bool) string {
	if undone {
		return "[undone] " + withReason(title, reason)
	}
	return withReason(title, reason)
}

func (s *session) showHistory(args []string) error {
	t, err := s.findTarget(args)
	if err != nil {
		return err
	}
	history, data, err := s.historyOf(t)
	if err != nil {
		return err
	}
	s.show(data, func() {
		if len(history.Rows) == 0 {
			s.out.line("Berth has not edited %s.", describeTarget(t))
		}
		s.out.table("ID AGE USER BATCH EDIT", slice.Map(history.Rows, func(_ int, e editor.HistoryRow) []any {
			return []any{e.ID, age(e.Time), e.User, cmp.Or(e.Batch, "-"), editInWords(e.Title, e.Reason, e.Undone)}
		}))
	})
	return nil
}

// batches lists the cluster's. Files have none.
func (s *session) batches() (*bulk.List, jsontext.Value, error) {
	if len(s.from) > 0 {
		return decoded[bulk.List](json.Marshal(bulk.List{}))
	}
	if err := s.identify(); err != nil {
		return nil, nil, err
	}
	return callAll[bulk.List](s, client.Request{Path: "/k8s/bulk/batches", Query: query("cluster", s.cluster)})
}

// showRecent prints the edits, less those that a listed batch stands for. As JSON, it has them all, and "batches".
func (s *session) showRecent() error {
	edits, editsData, err := callAll[inventory.EditList](s, client.Request{Path: s.path("edits"), Query: query("ns", s.scope(), "batches", true)})
	if err != nil {
		return err
	}
	batches, batchesData, err := s.batches()
	if err != nil {
		return err
	}
	data, err := json.Marshal(struct {
		Batches jsontext.Value `json:"batches"`
		Edits   jsontext.Value `json:",embed"`
	}{batchesData, editsData})
	if err != nil {
		return err
	}
	s.show(data, func() { s.printRecent(edits.Rows, batches.Rows) })
	return s.reportGaps(edits.Gaps, append(edits.Warnings, batches.Warnings...))
}

func (s *session) printRecent(edits []inventory.EditRow, batches []bulk.Summary) {
	listed := slice.KeyBy(batches, func(b bulk.Summary) string { return b.Batch })
	var rows [][]any
	for _, e := range edits {
		if _, inBatch := listed[e.Batch]; !inBatch {
			rows = append(rows, []any{e.Namespace, objectName(e.Kind, e.Name), e.ID, age(e.Time), e.User, editInWords(e.Title, e.Reason, e.Undone)})
		}
	}
	if len(rows) == 0 {
		s.out.line("No edits of single objects in %s.", cmp.Or(s.scope(), s.cluster))
	}
	s.out.namespacedTable(s.allNamespaces, "NAME ID AGE USER EDIT", rows)
	s.out.section("BATCH AGE USER STATE OBJECTS EDIT", slice.Map(batches, func(_ int, b bulk.Summary) []any {
		return []any{b.Batch, age(b.Time), b.User, b.State, b.Count, withReason(b.Title, b.Reason)}
	}))
}
