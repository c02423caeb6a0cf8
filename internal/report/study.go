// Package report presents a study's results: as a page, as tables for programs
// and for LaTeX, as figures for a paper, and as text for a terminal.
//
// Start with [Write], which turns a [Study] into all of those files, and
// [Summary], which prints its main tables. [Choose] weighs its settings against
// each other. [WriteFigure] draws any other figure in the same style.
package report

// A Study is a set of runs to be compared.
type Study struct {
	Title     string
	Synthetic bool     // the data are made up, which every file then says
	Notes     []string // caveats, shown beside the figures
	// Assumptions are what the cells' guarantees rest on, and are shown with them.
	Assumptions []string
	Cells       []Cell
	// Limits, if any, are what the cells' Breaches are of, such as "AUC ≤ 0.6".
	Limits []string
	// Reservations are reasons to doubt a choice among the cells, and are shown with it.
	Reservations []string
}

// A Cell is one run. Cells that differ only in their seed are averaged.
type Cell struct {
	Settings     []Setting // all but the seed, in a fixed order
	Seed         string    // empty when unseeded
	Run          string    // the run's folder
	Dev, Test    Accuracy
	Ranks        []int      // each test question's rank, 0 for a miss
	Floor        float64    // test MRR with no graph: the commonest answers for the wording
	EdgesExposed float64    // share of true edges that the neighbour lists gave the server, or NaN
	Guarantee    *Guarantee // nil where there is none

	// Attacks are the server's attempts to tell or name edges from the rows.
	// OtherAttacks, which would not compare with them, are only listed.
	Attacks, OtherAttacks []Attack
	// Leaks cover every way in which any silo's triples can leak, measured or not.
	Leaks []Leak
	// Breaches say, a sentence each, how the run fails the study's limits.
	Breaches []string
}

// A Leak is what the strongest attacks get of one silo's triples by one route.
type Leak struct {
	Route Route
	// Each figure is the upper end of an interval, or NaN if it was not measured.
	AUC, TPR, EdgesExposed float64
	Doubted                bool // an attack was measured on a part of the silo only
}

// A Route is a way for triples to leak.
type Route string

// The server learns by the first three routes. The last is all that other silos learn.
const (
	ByRows  Route = "rows"
	ByLists Route = "lists"
	BySums  Route = "sums"
	ToSilos Route = "silos"
)

// A Guarantee is differential privacy for one triple, over the server's whole view.
type Guarantee struct{ Epsilon, Delta float64 }

// A Setting is one choice that a run was made with. The one named "sigma" is a
// number, or one for each silo, as in "cast=0.1,creators=0.05". "dp" names a
// mechanism and "epsilon" its target. A run whose "dp" is "none" and "epsilon" is
// "0" is the non-private ceiling of the runs that share all its other settings.
type Setting struct{ Name, Value string }

// Accuracy scores the answers to a set of questions.
type Accuracy struct {
	Questions                                  int
	Coverage, MRR, Hits1, Hits3, Hits5, Hits10 float64
}

// An Attack is the outcome of one attack on one silo.
type Attack struct {
	Attack, Silo, Knowledge               string
	Target, Adversary, Question, Relation string
	// Control is empty for the real thing, "noise" for rows of pure noise, and
	// "withheld" for triples withheld from training.
	Control string
	// A measure is nil where it does not apply. TPR1 and TPR01 are the true
	// positive rates at false positive rates of 1% and 0.1%.
	AUC, TPR1, TPR01, Precision, Recall, Accuracy *float64
	Chance                                        float64      // chance level of Precision or Accuracy
	ROC                                           [][2]float64 // (FPR, TPR) points, if any
}
