package configs

import _ "embed"

// Presets holds the built-in presets.
//
//go:embed presets.yaml
var Presets []byte
