package harness

import (
	"regexp"
	"strconv"
	"testing"
)

// Metric reads one series from /metrics, given with its labels as they are printed. It is 0 if absent.
func (c *Client) Metric(t testing.TB, series string) float64 {
	t.Helper()
	match := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(series) + ` (\S+)$`).FindSubmatch(c.Get("/metrics").OK(t).Body)
	if match == nil {
		return 0
	}
	value, err := strconv.ParseFloat(string(match[1]), 64)
	if err != nil {
		t.Fatal(err)
	}
	return value
}
