package metrics

var (
	// Passes is the former name of Reconciles.
	//
	// Deprecated: use Reconciles.
	Passes = Reconciles

	// Unsettled is the former name of FailingObjects.
	//
	// Deprecated: use FailingObjects.
	Unsettled = FailingObjects
)
