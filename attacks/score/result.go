package score

// The kinds of control.
const (
	// Noise is the attack on rows of pure noise, where it must be at chance.
	Noise = "noise"
	// Withheld is the attack on true pairs that training never saw. What it
	// finds could be guessed from the other triples, and did not leak.
	Withheld = "withheld"
)

// An Interval holds the two ends of a 95% confidence interval.
type Interval [2]float64

// A Result is one attack on one silo. A figure is nil where it does not apply,
// or where the silo is too small to measure it; Notes then says so.
type Result struct {
	Attack      string `json:"attack"`
	Silo        string `json:"silo"`
	Knowledge   string `json:"knowledge"`
	Control     bool   `json:"control"`
	ControlKind string `json:"control_kind,omitempty"` // Noise or Withheld

	// Membership. By chance the AUC is 0.5, and a TPR equals its FPR.
	AUC           *float64     `json:"auc,omitempty"`
	AUCInterval   *Interval    `json:"auc_interval,omitempty"`
	TPR1          *float64     `json:"tpr_at_fpr_0_01,omitempty"`
	TPR1Interval  *Interval    `json:"tpr_at_fpr_0_01_interval,omitempty"`
	TPR01         *float64     `json:"tpr_at_fpr_0_001,omitempty"`
	TPR01Interval *Interval    `json:"tpr_at_fpr_0_001_interval,omitempty"`
	ROC           [][2]float64 `json:"roc,omitempty"`       // FPR and TPR, thinned for a log axis
	Members       int          `json:"members,omitempty"`   // true pairs scored, against as many false ones
	Unmatched     int          `json:"unmatched,omitempty"` // true pairs left out for want of a false match
	Known         int          `json:"known,omitempty"`     // triples that the attacker was given

	// Reconstruction.
	Precision         *float64  `json:"precision,omitempty"`
	PrecisionInterval *Interval `json:"precision_interval,omitempty"`
	Recall            *float64  `json:"recall,omitempty"`
	RecallInterval    *Interval `json:"recall_interval,omitempty"`
	Chance            float64   `json:"chance,omitempty"`  // the precision of uniform guesses
	Edges             int       `json:"edges,omitempty"`   // true pairs that there were to find
	Guesses           int       `json:"guesses,omitempty"` // guesses that were scored
	Sampled           bool      `json:"sampled,omitempty"` // the attack searched around some entities only

	Notes []string `json:"notes,omitempty"`
}
