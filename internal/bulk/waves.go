package bulk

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
