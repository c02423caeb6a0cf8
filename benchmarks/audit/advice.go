package audit

import (
	"fmt"

	"github.com/fedpriv/fedpriv/attacks/score"
)

// advice says what to change, gravest first.
func (f *Findings) advice() (steps []string) {
	add := func(applies bool, format string, args ...any) {
		if applies {
			steps = append(steps, fmt.Sprintf(format, args...))
		}
	}
	plan, guaranteed := f.subject.Plan, f.Privacy.Epsilon != nil
	lists := plan.QA.NeedsNeighbours()
	rows := score.AUC.Strongest(those(f.Results, source{score.TargetEmbeddings, score.Server}.has))
	rowsLeak := rows != nil && rows.AUCInterval[0] > 0.5

	add(f.refuted(), "Do not release under this ε. A sound mechanism is refuted in at most one audit in twenty, so audit a fresh run; if that is refuted too, the mechanism is broken.")
	add(f.Simulation, "Leave out --seed in earnest: whoever knows it can regenerate the noise and take it away.")
	add(lists && !guaranteed, "Stop sending exact neighbour lists, which neither σ nor the union's encryption touches. "+
		"Randomise them with --dp rr (or --preset hardened), or send none with --candidates all --ranker anchor.")
	add(plan.PerturbAt == "eval" && plan.Sigma.String() != "0", "Set --perturb-at upload: at eval the server has already seen the clean rows.")
	add(plan.Enrich == "pooled", "Set --enrich local: pooled chains are joined on all the silos' triples in one place.")
	add(rowsLeak && !guaranteed, "Add noise to the rows. `fedpriv sweep --sigma 0,0.1,0.2,0.3` shows what each σ hides and costs, but no σ is a guarantee; --dp is.")
	add(!plan.Declared, "Declare a public vocabulary with --entities: each silo's own list shows which entities it knows, and often which edges it holds.")
	add(lists && plan.Union == "plain" && len(plan.Silos) > 1, "Set --union masked: a plain union shows which silo holds each edge.")
	add(plan.Fusion == "secure" && !guaranteed, "Do not count on secure fusion alone: the server chooses the queries, and a silo cannot tell a probe from training.")
	add(plan.Fusion == "mean" && !guaranteed, "Do not count on the mean alone: an entity that only one silo knows keeps most of its row in it.")
	if exposed := score.EdgesExposed.Strongest(f.Results); guaranteed && exposed != nil {
		add(*exposed.Recall > 0.1, "Lower ε: at %v an attack still finds %s of a silo's linked pairs. `fedpriv sweep --epsilon` shows the cost in accuracy.",
			*f.Privacy.Epsilon, percent(*exposed.Recall))
	}
	add(guaranteed, "Check the guarantee's assumptions above, and set max-epsilon in each silo's policy, since runs add up.")
	add(!guaranteed, "Allow one release in each silo's policy: fresh noise on repeated uploads averages away.")
	return steps
}
