package findings

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestScrapesStartOneCountAtATimeAndOneAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var counts tally
		started, finish := 0, make(chan struct{})
		scrape := func(want int) {
			t.Helper()
			counts.recount(func() { started++; <-finish })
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
