package bulk

import "slices"

// Progress is how far a job has come.
type Progress struct {
	Wave  int `json:"wave"`
	Waves int `json:"waves"`
	Total int `json:"total"`
	// Targets that need nothing more.
	Settled int `json:"settled"`
	// The rows that have changed since the last event.
	Updates []Update `json:"updates"`
}

// An Update is the new state of the target at an index of the request.
type Update struct {
	Index int `json:"index"`
	Row   Row `json:"row"`
}

// Progress tells what has happened since it was last called.
func (j *Job) Progress() Progress {
	j.mu.Lock()
	defer j.mu.Unlock()
	progress := Progress{Wave: j.wave, Waves: len(j.waves), Total: len(j.rows)}
	for i := range j.rows {
		if j.rows[i].Outcome != NotStarted && j.rows[i].State != Waiting {
			progress.Settled++
		}
	}
	slices.Sort(j.news)
	for _, i := range slices.Compact(j.news) {
		progress.Updates = append(progress.Updates, Update{i, j.rows[i]})
	}
	j.news = nil
	return progress
}
