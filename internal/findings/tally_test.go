package findings

import (
	"testing"
	"testing/synctest"
	"time"

	"berth/internal/k8s"
)

func TestScrapesStartOneCountAtATimeAndOneAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var counts tally
		started, finish := 0, make(chan struct{})
		scrape := func(want int) {
			t.Helper()
			counts.recount(func() []*k8s.Cluster { return []*k8s.Cluster{nil} }, func(*k8s.Cluster) { started++; <-finish })
			if synctest.Wait(); started != want {
				t.Fatalf("%d counts have started, want %d", started, want)
			}
		}
		scrape(1)
		time.Sleep(time.Hour)
		scrape(1)
		close(finish)
		synctest.Wait()
		time.Sleep(recountAfter - time.Second)
		scrape(1)
		time.Sleep(time.Second)
		scrape(2)
	})
}
