package inventory

import (
	"cmp"
	"math"

	"berth/internal/problem"
)

const (
	defaultPerPage = 50
	maxPerPage     = 10_000
)

// Paging picks one page of a list.
type Paging struct {
	// Counted from 1.
	Page *int `json:"page,omitzero" minimum:"1" default:"1"`
	// Rows on a page.
	PerPage *int `json:"perPage,omitzero" minimum:"1" maximum:"10000" default:"50"`
}

// Check names the parameter that is out of range, if one is.
func (p Paging) Check() error {
	switch page, size := p.values(); {
	case page < 1:
		return problem.InField(problem.BadRequest, "page", "must be 1 or more")
	case size < 1 || size > maxPerPage:
		return problem.InField(problem.BadRequest, "perPage", "must be from 1 to %d", int64(maxPerPage))
	}
	return nil
}

func (p Paging) values() (page, size int) {
	return *cmp.Or(p.Page, new(1)), *cmp.Or(p.PerPage, new(defaultPerPage))
}

// PageOf cuts a page that has passed Check. One past the end is empty.
func PageOf[T any](rows []T, p Paging) []T {
	start, end := p.bounds(len(rows))
	return rows[start:end]
}

// Window gives the first row of a page that has passed Check, and the most that it holds.
func (p Paging) Window() (first, size int) {
	page, size := p.values()
	return min(page-1, math.MaxInt32) * size, size
}

func (p Paging) bounds(rows int) (start, end int) {
	first, size := p.Window()
	start = min(first, rows)
	return start, min(start+size, rows)
}

// Freshness bounds the age of a list.
type Freshness struct {
	// A result's resourceVersion. The list is no older than it.
	After string `json:"after,omitzero" form:"after"`
}
