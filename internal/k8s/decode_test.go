package k8s

import (
	"encoding/json"
	"testing"

	"pgregory.net/rapid"
)

func TestDecodeAgreesWithClientGo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data, err := json.Marshal(map[string]any{"spec": anyJSON(4).Draw(t, "spec")})
		if err != nil {
			t.Fatal(err)
		}
		sameContent(t, data, decodeContent(data))
		if cut := data[:rapid.IntRange(0, len(data)-1).Draw(t, "cut")]; decodeContent(cut) != nil {
			t.Errorf("%s was accepted", cut)
		}
	})
}
