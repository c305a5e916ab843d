package i18n

import "testing"

func TestRedactHidesEveryArgumentThatIsNotKnown(t *testing.T) {
	type name string
	onNode := func(node string, why Text) Text { return T("on node %s, %s", node, why).Or(T("on one node, %s", why)) }
	taint := T("taint %s is not tolerated", "secret").Or(T("a taint is not tolerated"))
	for _, test := range []struct {
		name           string
		text           Text
		full, redacted string
	}{
		{"a known word and a number", T("%s %d", "typed", 1000), "typed 1,000", "typed 1,000"},
		{"an unknown word, of any type", T("%s %s %s", "secret", name("secret"), []string{"secret"}), "secret secret [secret]", "(hidden) (hidden) (hidden)"},
		{"one deep in a sentence", Sentence(Join([]Text{Raw("typed"), Raw("secret")})), "Typed; secret.", "Typed; (hidden)."},
		{"what is public", T("%s %s", Public("claim"), Raw("quota").Public()), "claim quota", "claim quota"},
		{"another wording", onNode("secret", taint), "on node secret, taint secret is not tolerated", "on one node, a taint is not tolerated"},
		{"only where it is needed", onNode("typed", taint), "on node typed, taint secret is not tolerated", "on node typed, a taint is not tolerated"},
		{"the other wording is redacted too", Raw("secret").Or(Raw("secret")), "secret", "(hidden)"},
	} {
		redacted := test.text.Redact(func(word string) bool { return word == "typed" })
		if test.text.String() != test.full || redacted.String() != test.redacted {
			t.Errorf("%s: got %q and %q", test.name, test.text, redacted)
		}
	}
}
