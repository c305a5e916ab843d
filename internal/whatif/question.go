// Package whatif says what comes of losing or draining some nodes, or each zone, pool or node in turn. It asks a Source.
package whatif

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"berth/internal/problem"
)

// An Action is what happens to the nodes.
type Action string

// Lose takes nodes away for good, at once. Drain does what kubectl drain does.
const (
	Lose  Action = "lose"
	Drain Action = "drain"
)

// A Question names the nodes that match the selector, and those that are listed.
type Question struct {
	Action Action `json:"action" validate:"required" swaggertype:"string" enums:"lose,drain"`
	// A label selector on nodes.
	Selector string `json:"selector,omitzero" example:"topology.kubernetes.io/zone=b"`
	// Names of nodes, beside those that the selector matches.
	Nodes []string `json:"nodes,omitzero"`
	// Nodes that are added beforehand.
	Add []Addition `json:"add,omitzero"`
	// A label. The nodes with each of its values are asked about in turn: all of them, unless selector or nodes is given.
	Each string `json:"each,omitzero" example:"topology.kubernetes.io/zone"`

	selector labels.Selector
} // @name WhatIfQuestion

// An Addition is so many new nodes like one that exists.
type Addition struct {
	Like  string `json:"like" validate:"required"`
	Count int    `json:"count" validate:"required" minimum:"1"`
} // @name NodeAddition

// The most that a question may hold.
const maxNodesListed, maxNodesAdded, maxSelectorLength = 10_000, 5_000, 16 << 10

// parse checks what can be checked without a cluster.
func (q *Question) parse() (err error) {
	q.Action, q.Selector, q.Each = Action(strings.ToLower(strings.TrimSpace(string(q.Action)))), strings.TrimSpace(q.Selector), strings.TrimSpace(q.Each)
	switch {
	case q.Action != Lose && q.Action != Drain:
		return problem.InField(problem.BadRequest, "action", "must be lose or drain")
	case q.Selector == "" && len(q.Nodes) == 0 && q.Each == "":
		return problem.InField(problem.BadRequest, "selector", "is missing: give a selector, nodes or each")
	case len(q.Selector) > maxSelectorLength:
		return problem.InField(problem.BadRequest, "selector", "may have at most %d characters", maxSelectorLength)
	case len(q.Nodes) > maxNodesListed:
		return problem.InField(problem.BadRequest, "nodes", "may name at most %d nodes", maxNodesListed)
	}
	total := 0
	for i, asked := range q.Add {
		if asked.Count < 1 || asked.Count > maxNodesAdded-total {
			return problem.InField(problem.BadRequest, fmt.Sprintf("add[%d].count", i), "must be 1 or more, and at most %d in all", int64(maxNodesAdded))
		}
		total += asked.Count
	}
	if q.Selector == "" {
		return nil
	}
	if q.selector, err = labels.Parse(q.Selector); err != nil {
		return problem.InField(problem.BadRequest, "selector", "is not a label selector such as tier=web,zone!=a: %s", err.Error())
	}
	return nil
}
