package export

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"
)

// Archive packs files as a zip, with scripts executable. What they leave out goes into SKIPPED.txt, a line for each.
func Archive(files []File, skipped []string, modified time.Time) ([]byte, error) {
	if len(skipped) > 0 {
		var list strings.Builder
		for _, line := range skipped {
			list.WriteString(oneLine(line) + "\n")
		}
		files = append([]File{{Name: "SKIPPED.txt", Content: list.String()}}, files...)
	}
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, file := range files {
		header, mode := &zip.FileHeader{Name: file.Name, Method: zip.Deflate, Modified: modified}, fs.FileMode(0o644)
		if strings.HasSuffix(file.Name, scriptEnding) {
			mode = 0o755
		}
		header.SetMode(mode)
		entry, err := archive.CreateHeader(header)
		if err == nil {
			_, err = io.WriteString(entry, file.Content)
		}
		if err != nil {
			return nil, fmt.Errorf("pack %s: %w", file.Name, err)
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}
