// Package swagger embeds swagger.json, which swag generates from the annotations in internal/api.
package swagger

import (
	"bytes"
	_ "embed"
	"strconv"
)

//go:embed swagger.json
var document []byte

// Document is the API's description, for a server under that base path.
func Document(basePath string) []byte {
	return bytes.Replace(document, []byte(`"basePath": "/"`), []byte(`"basePath": `+strconv.Quote(basePath)), 1)
}
