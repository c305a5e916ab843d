package bulk

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/editor"
	"berth/internal/export"
	"berth/internal/k8s"
	"berth/internal/patch"
	"berth/internal/problem"
)

// An ExportRequest asks for a change as files: that of a plan's rows, or with one target, of a draft.
type ExportRequest struct {
	Targets []Row `json:"targets" validate:"required"`
	// For every target. Targets that have edits of their own need none.
	Edits []patch.Edit `json:"edits,omitzero"`
	// The default is kubectl.
	Format string `json:"format,omitzero" enums:"kubectl,kustomize,helm"`
	// For helm: where the values go, with dots for nesting. Empty is the top level. {name} and {template} stand for each object's.
	Key string `json:"key,omitzero" example:"controller"`
} // @name ExportRequest

// An Export holds one file for each GitOps application in each cluster.
type Export struct {
	Files []export.File `json:"files" validate:"required"`
	// For kustomize: each of the files again, for a kustomization that renames objects.
	Transformers []export.File `json:"transformers" validate:"required"`
	// The targets that the files leave out: unchanged, conflict or refused.
	Skipped []Row `json:"skipped" validate:"required"`
	// What to know before using the files, such as the pods that a taint evicts. The files have it as comments.
	Warnings []ExportWarning `json:"warnings" validate:"required"`
} // @name Export

// An ExportWarning is a warning about one target.
type ExportWarning struct {
	editor.Target
	problem.Warning
} // @name ExportWarning

// Export writes the change down in place of making it. It needs no right but to read the targets.
func (s *Service) Export(ctx context.Context, caller k8s.Caller, request ExportRequest) (*Export, error) {
	options, err := export.ParseOptions(request.Format, request.Key)
	if err = cmp.Or(err, checkAllEdits(request.Edits, request.Targets), checkTargets(request.Targets)); err != nil {
		return nil, err
	}
	c, rows := s.clientFor(caller), fresh(request.Targets)
	patches := make([]*export.Patch, len(rows))
	each(ctx, rows, indexesOf(rows), func(i int) {
		// Forbidden may only mean that the caller cannot write. The dry run tells that from a policy's refusal.
		if planned := request.Targets[i]; planned.Outcome == Refused && planned.Reason != problem.Forbidden {
			rows[i].Outcome, rows[i].Reason, rows[i].Msg = Refused, planned.Reason, planned.Msg
			return
		}
		var refusal error
		if patches[i], refusal = c.exportRow(ctx, &rows[i], request.Targets[i].editsAfter(request.Edits), options); refusal != nil {
			patches[i] = nil
			rows[i].fail(refusal)
		}
	})
	if err := interrupted(ctx); err != nil {
		return nil, err
	}
	return assemble(options, rows, patches)
}

func (c *client) exportRow(ctx context.Context, row *Row, edits []patch.Edit, options export.Options) (*export.Patch, error) {
	view, err := c.open(ctx, row.Target)
	if err != nil {
		return nil, err
	}
	return withRetry(ctx, c, row.Cluster, func() (*export.Patch, error) {
		result, worded, err := view.Exportable(ctx, edits, row.Basis, options)
		if err == nil {
			row.take(result, WouldChange)
		}
		return worded, err
	})
}

// assemble takes a patch for each row, or nil for one that is left out.
func assemble(options export.Options, rows []Row, patches []*export.Patch) (exported *Export, err error) {
	exported = &Export{}
	exported.Files, exported.Transformers, err = options.Files(slice.Compact(patches))
	for i, p := range patches {
		if p != nil && p.Refusal != nil {
			rows[i].fail(p.Refusal)
		}
		if p == nil || p.Refusal != nil {
			exported.Skipped = append(exported.Skipped, rows[i])
			continue
		}
		for _, warning := range p.Warnings {
			exported.Warnings = append(exported.Warnings, ExportWarning{rows[i].Target, warning})
		}
	}
	return exported, err
}

// Archive is the export as one zip.
func (e *Export) Archive() ([]byte, error) {
	skipped := slice.Map(e.Skipped, func(_ int, row Row) string {
		line := fmt.Sprintf("%s, %s %s/%s: %s", row.Cluster, row.Kind, row.Namespace, row.Name, row.Outcome)
		if !row.Msg.IsZero() {
			line += ": " + row.Msg.String()
		}
		return line
	})
	return export.Archive(slices.Concat(e.Files, e.Transformers), skipped, time.Now())
}
