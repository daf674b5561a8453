package credential

// State is where a version of a credential stands.
type State string

// The states.
const (
	Submitted        State = "submitted"
	Quarantined      State = "quarantined"
	Verified         State = "verified"
	Degraded         State = "degraded"
	Suspended        State = "suspended"
	RotationRequired State = "rotation_required"
	Revoked          State = "revoked"
)

// CarriesTraffic reports whether calls may use a version in this state.
func (s State) CarriesTraffic() bool { return s == Verified || s == Degraded }

// Confidence is how much the verdict on a key rests on.
type Confidence string

// The levels of confidence.
const (
	CustomerDeclared Confidence = "customer_declared"
	Shallow          Confidence = "shallow"
	RuntimeOnly      Confidence = "runtime_only"
	Deep             Confidence = "deep"
)

// Confidences lists the levels from the lowest to the highest.
var Confidences = []Confidence{CustomerDeclared, Shallow, RuntimeOnly, Deep}

// UsageModes lists what a profile's usage_mode may say.
var UsageModes = []string{"unsupported", "gateway_metered", "partial", "provider_reported"}
