package score

import (
	"fmt"

	"github.com/fedpriv/fedpriv/attacks"
)

// The targets: the parts of a View that attacks read.
const (
	TargetEmbeddings = "embeddings" // rows, as uploaded or as sent back
	TargetCandidates = "candidates" // neighbour lists, and the candidate sets made from them
	TargetScores     = "scores"     // the messages of secure fusion
)

// Server is the usual adversary. The others are named by [Insider].
const Server = "server"

// Insider returns the name of the adversary that holds a silo's View.
func Insider(silo string) string { return "silo:" + silo }

// The questions that attacks answer.
const (
	Membership = "membership" // is this pair linked?
	Pairs      = "pairs"      // which pairs are linked?
	Triples    = "triples"    // which triples are there, up to the relations' names?
	Attribute  = "attribute"  // what is this entity's tail under a relation?
	Presence   = "presence"   // does the silo know this entity at all?
	Holder     = "holder"     // which silo holds this edge?
)

// The kinds of control.
const (
	// Noise is the attack on evidence of pure noise, where it must be at chance.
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
	Target      string `json:"target"`
	Adversary   string `json:"adversary"`
	Question    string `json:"question"`
	Silo        string `json:"silo"`
	Relation    string `json:"relation,omitempty"` // that an Attribute is of
	Knowledge   string `json:"knowledge"`
	Known       int    `json:"known,omitempty"` // triples that the attacker was given
	Control     bool   `json:"control"`
	ControlKind string `json:"control_kind,omitempty"`
	Sampled     bool   `json:"sampled,omitempty"` // the attack worked on a part of the evidence
	Diluted     bool   `json:"diluted,omitempty"` // its evidence held derived edges, which mislead it and protect nothing

	// Membership and Presence. By chance the AUC is 0.5, and a TPR equals its FPR.
	AUC           *float64     `json:"auc,omitempty"`
	AUCInterval   *Interval    `json:"auc_interval,omitempty"`
	TPR1          *float64     `json:"tpr_at_fpr_0_01,omitempty"`
	TPR1Interval  *Interval    `json:"tpr_at_fpr_0_01_interval,omitempty"`
	TPR01         *float64     `json:"tpr_at_fpr_0_001,omitempty"`
	TPR01Interval *Interval    `json:"tpr_at_fpr_0_001_interval,omitempty"`
	ROC           [][2]float64 `json:"roc,omitempty"`       // FPR and TPR, thinned for a log axis
	Members       int          `json:"members,omitempty"`   // true cases scored
	Unmatched     int          `json:"unmatched,omitempty"` // true pairs left out for want of a false match

	// Pairs and Triples.
	Precision         *float64  `json:"precision,omitempty"`
	PrecisionInterval *Interval `json:"precision_interval,omitempty"`
	Recall            *float64  `json:"recall,omitempty"`
	RecallInterval    *Interval `json:"recall_interval,omitempty"`
	Edges             int       `json:"edges,omitempty"` // true pairs, or triples, that there were to find

	// Attribute and Holder.
	Accuracy         *float64  `json:"accuracy,omitempty"`
	AccuracyInterval *Interval `json:"accuracy_interval,omitempty"`
	// Inferable is the accuracy of predicting an Attribute from the entity's other ones, with no rows.
	Inferable *float64 `json:"inferable,omitempty"`

	// Chance is the precision of uniform guesses, or the accuracy of the majority guess.
	Chance  float64 `json:"chance,omitempty"`
	Guesses int     `json:"guesses,omitempty"` // that were scored

	ByRelation []RelationResult `json:"by_relation,omitempty"`
	Notes      []string         `json:"notes,omitempty"`

	// Claims are the raw answers behind the figures of Membership, Pairs and
	// Triples. They hold the silo's triples, so they are not stored with the rest.
	Claims []Claim `json:"-"`
}

// A RelationResult is the part of a Result that falls on one relation.
type RelationResult struct {
	Relation string   `json:"relation"`
	Pairs    int      `json:"pairs"` // true ones
	AUC      *float64 `json:"auc,omitempty"`
	Recall   *float64 `json:"recall,omitempty"`
	Interval Interval `json:"interval"` // of whichever is set
}

// A Claim is one scored pair, or one guess. Guesses come likeliest first, and have no score.
type Claim struct {
	attacks.Pair
	// Relation is the one that a scored pair was drawn from, or that a guess
	// stands for; NoRelation for a false guess that stands for none.
	Relation int32
	Score    float32
	True     bool
}

// NoRelation is no relation's id.
const NoRelation = -1

func (r *Result) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}
