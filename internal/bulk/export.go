package bulk

import (
	"cmp"
	"context"
	"slices"

	"berth/internal/export"
	"berth/internal/k8s"
	"berth/internal/patch"
)

// An ExportRequest asks for a change as files: that of a plan's rows, or with one target, of a draft.
type ExportRequest struct {
	Targets []Row        `json:"targets" validate:"required"`
	Edits   []patch.Edit `json:"edits" validate:"required"`
	// The default is kubectl.
	Format string `json:"format,omitzero" enums:"kubectl,kustomize"`
} // @name ExportRequest

// An Export holds one file for each GitOps application in each cluster.
type Export struct {
	Files []export.File `json:"files" validate:"required"`
	// The targets that the files leave out: unchanged, conflict or refused.
	Skipped []Row `json:"skipped" validate:"required"`
} // @name Export

// Export writes the change down in place of making it. It needs no right but to read the targets.
func (s *Service) Export(ctx context.Context, caller k8s.Caller, request ExportRequest) (*Export, error) {
	format, err := export.ParseFormat(request.Format)
	if err = cmp.Or(err, checkEdits(request.Edits), checkTargets(request.Targets)); err != nil {
		return nil, err
	}
	f, rows := s.fleetFor(caller), fresh(request.Targets)
	patches := make([]export.Patch, len(rows))
	each(ctx, rows, indexesOf(rows), func(i int) {
		var refusal error
		if patches[i], refusal = f.writeDown(ctx, &rows[i], request.Edits); refusal != nil {
			rows[i].fail(refusal)
		}
	})
	if err := interrupted(ctx); err != nil {
		return nil, err
	}
	files, err := export.Files(format, slices.DeleteFunc(patches, func(p export.Patch) bool { return p.Body == nil }))
	return &Export{Files: files, Skipped: slices.DeleteFunc(rows, func(row Row) bool { return row.Outcome == Change })}, err
}

func (f *fleet) writeDown(ctx context.Context, row *Row, edits []patch.Edit) (export.Patch, error) {
	view, err := f.open(ctx, row.Target)
	if err != nil {
		return export.Patch{}, err
	}
	result, err := view.Try(edits, row.Basis)
	if err != nil {
		return export.Patch{}, err
	}
	if row.take(result, Change); !result.Changed {
		return export.Patch{}, nil
	}
	return view.Exportable(result)
}
