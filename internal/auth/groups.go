package auth

import (
	"bytes"
	"compress/flate"
	"io"
	"strings"
)

// plainGroupBytes is how long a list of groups may be before a token holds it compressed.
const plainGroupBytes = 1024

func (c *claims) compressGroups() {
	lines := strings.Join(c.Groups, "\n")
	if len(lines) <= plainGroupBytes {
		return
	}
	var compressed bytes.Buffer
	writer := must(flate.NewWriter(&compressed, flate.BestCompression))
	_, _ = io.WriteString(writer, lines) // a buffer takes everything
	_ = writer.Close()
	c.Groups, c.CompressedGroups = nil, compressed.Bytes()
}

// expandGroups is for claims whose signature has been checked.
func (c *claims) expandGroups() error {
	if c.CompressedGroups == nil {
		return nil
	}
	lines, err := io.ReadAll(flate.NewReader(bytes.NewReader(c.CompressedGroups)))
	c.Groups = strings.Split(string(lines), "\n")
	return err
}
