package i18n

import (
	"strings"
	"testing"
)

func TestASentenceEndsAsItsLanguageDoes(t *testing.T) {
	if sentence := Sentence(Raw("web")); sentence.In(English) != "Web." || sentence.In(Chinese) != "Web。" {
		t.Errorf("it reads %q and %q", sentence.In(English), sentence.In(Chinese))
	}
}

func TestCountsAreGroupedAndValuesAreNot(t *testing.T) {
	text := T("must be from %d to %d", 1667, int32(2000))
	for _, lang := range []Language{English, Chinese} {
		if got := text.In(lang); !strings.Contains(got, "1,667") || !strings.Contains(got, "2000") {
			t.Errorf("in %s it reads %q", lang, got)
		}
	}
}
