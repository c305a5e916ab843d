// Package whatif says what comes of losing or draining some nodes, or each zone, pool or node in turn. It asks a Source.
package whatif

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
} // @name WhatIfQuestion

// An Addition is so many new nodes like one that exists.
type Addition struct {
	Like  string `json:"like" validate:"required"`
	Count int    `json:"count" validate:"required" minimum:"1"`
} // @name NodeAddition
