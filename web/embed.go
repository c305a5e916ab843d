// Package web holds the built browser UI. Its sources are beside this file, and make generate rebuilds it.
package web

import "embed"

// Page is the UI's one HTML page.
//
//go:embed dist/index.html
var Page string

// Dist holds the folder dist/assets, whose files are named after their content.
//
//go:embed dist/assets
var Dist embed.FS
