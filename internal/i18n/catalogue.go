package i18n

import (
	"embed"
	"io/fs"
	"sync"

	"go.yaml.in/yaml/v3"
)

// Each file maps English formats to their Simplified Chinese wording (model-translated). %[2]s reorders arguments.
//
//go:embed zh-CN/*.yaml
var chineseFiles embed.FS

var chinese = sync.OnceValue(func() map[string]string {
	formats := map[string]string{}
	names, _ := fs.Glob(chineseFiles, "*/*") // fails only for a malformed pattern
	for _, name := range names {
		content, _ := chineseFiles.ReadFile(name) // it was just listed
		if err := yaml.Unmarshal(content, &formats); err != nil {
			panic(err) // the files are embedded, and a test reads them
		}
	}
	return formats
})

func translate(format string, lang Language) string {
	if lang.Base() == Chinese {
		if translated, ok := chinese()[format]; ok {
			return translated
		}
	}
	return format
}
