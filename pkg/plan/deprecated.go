package plan

// Hold is the released name of Blocker.
//
// Deprecated: use Blocker.
type Hold = Blocker

// Hold records why a part is not done.
//
// Deprecated: use AddBlocker.
func (r *Report) Hold(blocker Blocker) { r.AddBlocker(blocker) }

// HoldOn returns why a part is not done, if it is not.
//
// Deprecated: use BlockerOf.
func (r *Report) HoldOn(part Part) (Blocker, bool) { return r.BlockerOf(part) }
