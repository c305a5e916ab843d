package findings

import (
	"sync/atomic"

	"berth/internal/async"
	"berth/internal/kinds"
	"berth/internal/preview"
	"berth/internal/source"
)

// A cluster holds what the workloads of one examination have in common. It is safe for concurrent use.
type cluster struct {
	source source.Source
	survey *preview.Survey

	nodes       async.Memo[struct{}, *nodeSummary]
	labels      async.Memo[string, *unknownRequirement]
	budgets     async.Memo[[2]string, budgetCounts]
	autoscalers async.Memo[string, map[kinds.Owner]*podAutoscaler]
	// These are set once some could not be read.
	lacksBudgets, lacksAutoscalers atomic.Bool
}
