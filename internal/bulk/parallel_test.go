package bulk

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
)

func TestAPanicInOneTargetReachesTheCallerAfterTheOthersAreDone(t *testing.T) {
	var visited atomic.Int64
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.Contains(cause, "target 7") || visited.Load() != 100 {
			t.Errorf("recovered %q after %d targets", cause, visited.Load())
		}
	}()
	byCluster(t.Context(), indexesOf(make([]Row, 100)), func(i int) string { return fmt.Sprint(i % 3) }, func(i int) {
		if visited.Add(1); i == 7 {
			panic("target 7")
		}
	})
}
