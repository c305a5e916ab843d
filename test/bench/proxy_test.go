package main

import (
	"net/http"
	"net/url"
	"testing"
	"time"
)

func TestRoundTripsThatOverlapCountOnce(t *testing.T) {
	for name, c := range map[string]struct {
		spans [][2]int64
		want  int
	}{
		"none":                            {nil, 0},
		"in turn":                         {[][2]int64{{0, 5}, {5, 10}, {11, 16}}, 3},
		"together":                        {[][2]int64{{0, 5}, {1, 6}, {2, 7}}, 1},
		"two in turn beside a slower one": {[][2]int64{{1, 6}, {7, 12}, {0, 13}}, 2},
	} {
		var requests []request
		for _, span := range c.spans {
			requests = append(requests, request{sent: time.Unix(span[0], 0), answered: time.Unix(span[1], 0)})
		}
		if got := len(longestChain(requests)); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestAWatchThatDoesNotResumeCountsAsAList(t *testing.T) {
	for path, want := range map[string]bool{
		"/api/v1/pods?limit=500":                                           true,
		"/apis/apps/v1/deployments":                                        true,
		"/api/v1/pods?watch=true":                                          true,
		"/api/v1/pods?watch=1&resourceVersion=0":                           true,
		"/api/v1/pods?watch=true&resourceVersion=7&sendInitialEvents=true": true,
		"/api/v1/pods?watch=true&resourceVersion=70":                       false,
		"/api/v1/pods?limit=500&continue=x":                                false,
		"/api/v1/pods?limit=1":                                             false,
		"/api/v1/nodes/one":                                                false,
		"/api/v1/namespaces/shop/resourcequotas":                           false,
		"/apis/apps/v1":                                                    false,
	} {
		address, err := url.Parse(path)
		if err != nil {
			t.Fatal(err)
		}
		if got := (request{method: http.MethodGet, url: address, status: http.StatusOK}).listsAll(); got != want {
			t.Errorf("%s: got %v, want %v", path, got, want)
		}
	}
}
