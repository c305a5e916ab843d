package i18n

import (
	_ "embed"
	"sync"

	"go.yaml.in/yaml/v3"
)

//go:embed zh-CN.yaml
var chineseFile []byte

var chinese = sync.OnceValue(func() map[string]string {
	var formats map[string]string
	if err := yaml.Unmarshal(chineseFile, &formats); err != nil {
		panic(err) // the file is embedded, and a test reads it
	}
	return formats
})

func translate(format string, lang Language) string {
	if lang == Chinese {
		if translated, ok := chinese()[format]; ok {
			return translated
		}
	}
	return format
}
