// Package configs embeds the data files that ship inside the binary.
package configs

import _ "embed"

// Kinds is the built-in catalogue of kinds.
//
//go:embed kinds.yaml
var Kinds []byte
