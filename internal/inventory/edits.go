package inventory

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"berth/internal/i18n"
	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/problem"
)

// An EditQuery asks for one page of the edits that objects' histories hold.
type EditQuery struct {
	// A namespace, or several with commas.
	Namespace string `json:"ns,omitzero"`
	// Part of the object's name, or of the edit's reason, summary or title, in any letter case.
	Search string `json:"q,omitzero"`
	// Part of the name of whoever made the edit, in any letter case.
	User string `json:"user,omitzero"`
	// Also the edits that were part of a batch.
	Batches bool `json:"batches,omitzero"`
	Paging
}

// An EditList holds edits, and says which kinds it may be missing.
type EditList struct {
	// The total before paging.
	Count int       `json:"count" validate:"required"`
	Rows  []EditRow `json:"rows" validate:"required"`
	// Kinds that were not listed in full.
	Gaps []Gap `json:"gaps" validate:"required"`
	// API groups that do not answer.
	Warnings []problem.Warning `json:"warnings" validate:"required"`
} // @name EditList

// An EditRow is an object's address and one entry of its history. The object's list_history has the changed fields.
type EditRow struct {
	// "core" for the core group.
	Group   string `json:"group" validate:"required"`
	Version string `json:"version" validate:"required"`
	Kind    string `json:"kind" validate:"required"`
	// "-" for a cluster-scoped object.
	Namespace string `json:"ns" validate:"required"`
	Name      string `json:"name" validate:"required"`
	// The entry's id, which undo_scheduling takes.
	ID      string    `json:"id" validate:"required"`
	Time    time.Time `json:"time" validate:"required" format:"date-time"`
	User    string    `json:"user" validate:"required"`
	Summary string    `json:"summary" validate:"required"`
	// The summary, worded for people.
	Title i18n.Text `json:"title" validate:"required"`
	// Why the edit was made, in its author's words.
	Reason string `json:"reason,omitzero"`
	// The bulk change that this edit was part of.
	Batch string `json:"batch,omitzero"`
	// The id of the entry that this one undid.
	Undoes string `json:"undoes,omitzero"`
	// A later entry has undone this one.
	Undone bool `json:"undone,omitzero"`
	// The caller may patch objects of this kind in this namespace.
	MayPatch bool `json:"mayPatch" validate:"required"`
} // @name EditRow

// An edit is one entry of one object's history.
type edit struct {
	*patch.Entry
	resource *k8s.Resource
	object   *history
	// age counts the later entries of the same history. Times are in whole seconds, so it breaks ties.
	age int
}

// Edits gives a page of the edits of the objects that the caller may list, newest first.
func (w *Workloads) Edits(ctx context.Context, c *k8s.Cluster, caller k8s.Caller, query EditQuery) (*EditList, error) {
	criteria, err := Filter{Namespace: query.Namespace}.parse()
	if err = cmp.Or(err, query.Check()); err != nil {
		return nil, err
	}
	v, err := w.viewOf(ctx, c, caller, viewQuery{w.withHistories, criteria.namespaces, k8s.LongestSweep})
	if err != nil {
		return nil, err
	}
	byKind, failures, err := v.histories(ctx)
	if err != nil {
		return nil, err
	}
	found := query.pick(byKind)
	rows, err := v.editRows(ctx, PageOf(found.sorted(), query.Paging))
	return &EditList{Count: found.count, Rows: rows, Gaps: slices.Concat(failures, v.gaps()), Warnings: groupsDown(v.served)}, err
}

func (query EditQuery) pick(byKind map[k8s.Resource][]*history) *newestEdits {
	page, size := query.values()
	found := &newestEdits{limit: int64(page) * int64(size)}
	search, user := strings.ToLower(strings.TrimSpace(query.Search)), strings.ToLower(strings.TrimSpace(query.User))
	titled := titleSearch(search)
	for resource, histories := range byKind {
		for _, object := range histories {
			entries := object.entries()
			for age := range entries {
				e := edit{&entries[age], &resource, object, age}
				if (query.Batches || e.Batch == "") && mentioned(user, e.User) && (mentioned(search, object.Name, e.Reason, e.Summary) || titled(e.Summary)) {
					found.add(e)
				}
			}
		}
	}
	return found
}

// withHistories gives the preferred version of every catalogued kind that is served, workloads first.
func (w *Workloads) withHistories(served *k8s.Served) ([]k8s.Resource, error) {
	resources := w.Resources(served)
	for _, versions := range w.editable(served) {
		if !w.catalogue.IsWorkload(versions[0].GroupKind()) {
			resources = append(resources, versions[0])
		}
	}
	return resources, nil
}

// titleSearch looks in a summary's title as a page shows it, in either language. Many edits share a summary.
func titleSearch(lowerCase string) func(summary string) bool {
	seen := map[string]bool{}
	return func(summary string) bool {
		found, known := seen[summary]
		if !known {
			title := patch.Title(summary)
			found = mentioned(lowerCase, title.In(i18n.English.For(i18n.UI)), title.In(i18n.Chinese.For(i18n.UI)))
			seen[summary] = found
		}
		return found
	}
}

func mentioned(lowerCase string, texts ...string) bool {
	return lowerCase == "" || slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(strings.ToLower(text), lowerCase) })
}

func (v *view) editRows(ctx context.Context, edits []edit) ([]EditRow, error) {
	var accesses []k8s.Access
	place := map[scope]int{}
	for _, e := range edits {
		s := scope{*e.resource, e.object.Namespace}
		if _, asked := place[s]; !asked {
			place[s], accesses = len(accesses), append(accesses, s.access("patch"))
		}
	}
	mayPatch, err := v.cluster.CanEach(ctx, v.caller, accesses)
	if err != nil {
		return nil, err
	}
	rows := make([]EditRow, len(edits))
	for i, e := range edits {
		r := *e.resource
		rows[i] = EditRow{
			Group: kinds.GroupName(r.Group), Version: r.Version, Kind: r.Kind, Namespace: cmp.Or(e.object.Namespace, kinds.NoNamespace), Name: e.object.Name,
			ID: e.ID, Time: e.Time, User: e.User, Summary: e.Summary, Title: patch.Title(e.Summary),
			Reason: e.Reason, Batch: e.Batch, Undoes: e.Undoes, Undone: e.Undone,
			MayPatch: mayPatch[place[scope{r, e.object.Namespace}]],
		}
	}
	return rows, nil
}
