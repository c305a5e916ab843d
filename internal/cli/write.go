package cli

import (
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"berth/internal/client"
	"berth/internal/editor"
	"berth/internal/i18n"
	"berth/internal/problem"
)

// A previewedWrite is an edit or an undo of one object, whose preview has been printed.
type previewedWrite struct {
	target editor.Target
	// request lacks the write's terms.
	request client.Request
	// basis is that of the object as it was previewed.
	basis   string
	shown   *printer
	preview *editor.Result
	data    jsontext.Value
}

// write asks, and then makes the write only if the object and the impact are still those that were shown.
func (o *writeOptions) write(s *session, w previewedWrite) (written *editor.Result, err error) {
	w.shown.printConfirmation(w.preview.Confirmation)
	stuck := w.preview.StuckPods != nil && len(w.preview.StuckPods.Kept) > 0
	if stuck {
		w.shown.line("\nStuck pods to delete: %s", someOf(w.preview.StuckPods.Kept, len(w.preview.StuckPods.Kept)))
	}
	if !w.preview.Changed && !stuck {
		s.show(w.data, func() { s.out.line("\nNothing to change.") })
		return nil, nil
	}
	if o.dryRun {
		s.show(w.data, func() { s.out.line("\nThis was a dry run: nothing was written.") })
		return nil, nil
	}
	if err := o.consent(s, w.shown, fmt.Sprintf("Write this to %s of %s?", describeTarget(w.target), s.cluster), w.preview.NeedsConfirmation); err != nil {
		s.show(w.data, func() {})
		return nil, err
	}
	token := ""
	if w.preview.Confirmation != nil {
		token = w.preview.Confirmation.ImpactToken
	}
	w.request.Query = query("basis", w.basis, "impactToken", token, "reason", o.reason, "deleteStuckPods", o.deleteStuckPods)
	written, data, err := call[editor.Result](s, w.request)
	if err != nil {
		return nil, notWritten(err)
	}
	s.show(data, func() { s.out.printWritten(w, written) })
	if written.StuckPods != nil && len(written.StuckPods.Kept) > 0 {
		return written, failed("not every stuck pod was deleted: %s", written.StuckPods.Msg)
	}
	return written, nil
}

func (p *printer) printWritten(w previewedWrite, written *editor.Result) {
	told := map[problem.Code]bool{}
	for _, warning := range w.preview.Warnings {
		told[warning.Code] = true
	}
	var news []problem.Warning
	for _, warning := range written.Warnings {
		if !told[warning.Code] {
			news = append(news, warning)
		}
	}
	p.printWarnings(news, i18n.Text{})
	switch name := describeTarget(w.target); {
	case written.RestartsPods:
		p.line("\n%s %s. Its controller replaces the pods.", paint(green, "Changed"), name)
	case written.Changed:
		p.line("\n%s %s.", paint(green, "Changed"), name)
	}
	if written.StuckPods != nil && len(written.StuckPods.Deleted) > 0 {
		p.line("%s", written.StuckPods.Msg)
	}
}
