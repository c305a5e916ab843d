package simulate

// onDemand makes pods that come and go, as a Job does. One that is pending does not hold up the next.
type onDemand struct{ deployment }

func (onDemand) Interchangeable() bool { return false }
