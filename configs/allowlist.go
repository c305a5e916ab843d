package configs

import _ "embed"

// Allowlist names the fields that a snapshot may hold.
//
//go:embed allowlist.yaml
var Allowlist []byte
