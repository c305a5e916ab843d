package i18n

import "testing"

func TestASentenceEndsAsItsLanguageDoes(t *testing.T) {
	if sentence := Sentence(Raw("web")); sentence.In(English) != "Web." || sentence.In(Chinese) != "Web。" {
		t.Errorf("it reads %q and %q", sentence.In(English), sentence.In(Chinese))
	}
}
