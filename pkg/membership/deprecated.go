package membership

// Standing is the released name of Status.
//
// Deprecated: use Status.
type Standing = Status

// StandingOf returns an instance's status.
//
// Deprecated: use StatusOf.
func (o *Observed) StandingOf(instanceID string) Status { return o.StatusOf(instanceID) }
