package harness

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestTheContractNoticesWhatTheDocumentDoesNotPromise(t *testing.T) {
	list := Object{"eu/shop", "apps/v1", "Deployment", "shop", "cart"}.Path("list_tolerations")
	rows := func(rows string) string {
		return `{"status": 0, "msg": "success", "data": {"count": 1, "basis": "b", "rows": ` + rows + `}}`
	}
	for _, c := range []struct {
		name, path, body string
		code             int
		breach           bool
	}{
		{"a reply as described", list, rows(`[{"key": "gpu", "tolerationSeconds": 0}]`), 200, false},
		{"the same under a base path", "/berth" + list, rows(`[]`), 200, false},
		{"a null list", list, rows(`null`), 200, true},
		{"a wrong type", list, rows(`[{"tolerationSeconds": "0"}]`), 200, true},
		{"a field that is not described", list, rows(`[{"colour": "red"}]`), 200, true},
		{"a missing field", list, `{"status": 0, "msg": "success"}`, 200, true},
		{"an unknown reason", list, `{"status": 1, "msg": "no", "reason": "Tired", "fields": []}`, 409, true},
		{"a route that is not described", "/k8s/more", rows(`[]`), 200, true},
	} {
		contract := NewContract()
		contract.Check(httptest.NewRequest(http.MethodGet, c.path, nil),
			&Response{Code: c.code, Header: http.Header{"Content-Type": {"application/json"}}, Body: []byte(c.body)})
		if err := contract.Breaches(); (err != nil) != c.breach {
			t.Errorf("%s: breaches are %v", c.name, err)
		}
	}
}
