package bulk

import (
	"context"
	"slices"

	"berth/internal/problem"
)

// survey reads the targets before anything is written, and sorts them into waves.
func (j *Job) survey(ctx context.Context) error {
	pending := slices.DeleteFunc(indexesOf(j.rows), func(i int) bool { return j.rows[i].Outcome != NotStarted })
	if !j.confirm {
		if err := j.refuseHazards(ctx, pending); err != nil {
			return err
		}
	}
	if j.waveSize == 0 {
		j.waves = [][]int{pending}
		return interrupted(ctx)
	}
	guards, budgets := make([][]string, len(j.rows)), &budgets{fleet: j.fleet}
	each(ctx, j.rows, pending, func(i int) {
		view, err := j.open(ctx, j.rows[i].Target)
		if err != nil {
			j.rows[i].fail(err)
			return
		}
		var known bool
		if guards[i], known = budgets.over(ctx, j.rows[i].Cluster, view.Object()); !known {
			j.tasks[i].warnings = []problem.Warning{problem.Warn("BudgetsUnknown",
				"The PodDisruptionBudgets of this namespace cannot be read, so its workloads go one to a wave.")}
		}
	})
	j.waves = intoWaves(slices.DeleteFunc(pending, func(i int) bool { return j.rows[i].Outcome != NotStarted }), guards, j.waveSize)
	return interrupted(ctx)
}

// intoWaves puts each target into the first wave that has room and that follows all that share a guard with it.
func intoWaves(indexes []int, guards [][]string, size int) (waves [][]int) {
	firstOpen, firstFree := 0, map[string]int{}
	for _, i := range indexes {
		at := firstOpen
		for _, guard := range guards[i] {
			at = max(at, firstFree[guard])
		}
		for at < len(waves) && len(waves[at]) == size {
			at++
		}
		if at == len(waves) {
			waves = append(waves, nil)
		}
		waves[at] = append(waves[at], i)
		for _, guard := range guards[i] {
			firstFree[guard] = at + 1
		}
		for firstOpen < len(waves) && len(waves[firstOpen]) == size {
			firstOpen++
		}
	}
	return waves
}
