package patch

import "testing"

func TestDeletingEveryRowThatAgrees(t *testing.T) {
	const (
		anyValue, spot, evict = "{key: spot, operator: Exists}", "{key: spot, value: 'true', effect: NoSchedule}", "{key: spot, value: x, effect: NoExecute}"
		others                = "{key: gpu, operator: Exists}, {operator: Exists}"
	)
	list := func(rows string) Row { return parse(t, "{tolerations: ["+rows+"]}") }
	object := withPodSpec(t, widget, list(anyValue+","+spot+","+evict+","+others))
	for rule, want := range map[string]string{
		anyValue: others,
		"{key: ' spot', operator: exists, effect: NoExecute}": anyValue + "," + spot + "," + others,
		"{key: spot}":           others,
		"{key: spot, value: x}": anyValue + "," + spot + "," + others,
		"{key: absent}":         anyValue + "," + spot + "," + evict + "," + others,
		"{operator: Exists}":    anyValue + "," + spot + "," + evict + ", {key: gpu, operator: Exists}",
	} {
		same(t, list(want), podSpecOf(planned(t, object, Edit{Verb: Delete, Section: "tolerations", Rule: parse(t, rule), All: true}).After))
	}
	// Without all, the rule still names one row.
	same(t, list(spot+","+evict+","+others), podSpecOf(planned(t, object, edits(t, object, "delete tolerations "+anyValue)...).After))

	for _, c := range []struct {
		edit Edit
		want string
	}{
		{Edit{Verb: Delete, Section: "tolerations", Rule: Rule{"key": " "}, All: true}, "Invalid all"},
		{Edit{Verb: Delete, Section: "tolerations", Rule: Rule{"key": "spot", "efect": "x"}, All: true}, "BadRequest efect"},
		{Edit{Verb: Add, Section: "tolerations", Rule: Rule{"key": "a"}, All: true}, "Invalid all"},
		{Edit{Verb: Delete, Section: "tolerations", Admitting: true}, "Invalid key"},
		{Edit{Verb: Delete, Section: "tolerations", Admitting: true, All: true}, "Invalid admitting"},
		{Edit{Verb: Delete, Section: "node_selector", Rule: Rule{"key": "a"}, Admitting: true}, "Invalid admitting"},
		{Edit{Verb: Add, Section: "tolerations", Rule: Rule{"key": "a"}, Override: true}, "Invalid override"},
	} {
		_, err := Apply(object, []Edit{c.edit})
		refused(t, err, c.want)
	}
}
