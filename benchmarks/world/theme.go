package world

import (
	"fmt"
	"math/rand/v2"
)

// A kind is a type of entity.
type kind int

const (
	mariner kind = iota
	ship
	port
	guild
	cargo
)

var kinds = [...]struct {
	name, plural string
	weight       int    // in the number of entities
	form         string // of a name; each %s is an invented word
}{
	mariner: {"mariner", "mariners", 40, "%s %s"},
	ship:    {"ship", "ships", 30, "%s"},
	port:    {"port", "ports", 12, "Port %s"},
	guild:   {"guild", "guilds", 10, "House %s"},
	cargo:   {"cargo", "cargoes", 8, "%s spice"},
}

// Relations go to the silos in turn.
var siloNames = [...]string{"crews", "harbours", "trade"}

type relation struct {
	name       string
	head, tail kind
	weight     int // in the number of triples
	// Noun phrases, which nest: the tails of the heads %s, and the reverse.
	tails, heads []string
}

// themed holds several relations between the same kinds, so that knowing who is
// linked to whom does not answer a question.
var themed = []relation{
	{"captained_by", ship, mariner, 1200,
		[]string{"the captains of %s", "the mariners in command of %s", "the skippers of %s"},
		[]string{"the ships captained by %s", "the vessels under the command of %s"}},
	{"moors_at", ship, port, 1200,
		[]string{"the home ports of %s", "the harbours that berth %s", "the moorings of %s"},
		[]string{"the ships moored at %s", "the vessels berthed in %s"}},
	{"owned_by", ship, guild, 1200,
		[]string{"the owners of %s", "the guilds that own %s", "the proprietors of %s"},
		[]string{"the ships owned by %s", "the vessels in the fleet of %s"}},
	{"navigated_by", ship, mariner, 1200,
		[]string{"the navigators of %s", "the mariners who steer %s", "the pilots of %s"},
		[]string{"the ships navigated by %s", "the vessels piloted by %s"}},
	{"built_at", ship, port, 1000,
		[]string{"the ports that built %s", "the shipyard towns of %s", "the launch sites of %s"},
		[]string{"the ships built at %s", "the vessels launched from %s"}},
	{"insured_by", ship, guild, 900,
		[]string{"the insurers of %s", "the guilds that insure %s", "the underwriters of %s"},
		[]string{"the ships insured by %s", "the vessels underwritten by %s"}},
	{"crewed_by", ship, mariner, 1700,
		[]string{"the crew of %s", "the deckhands on %s", "the sailors who serve aboard %s"},
		[]string{"the ships crewed by %s", "the vessels that hired %s"}},
	{"born_in", mariner, port, 1300,
		[]string{"the birthplaces of %s", "the native towns of %s", "the ports of origin of %s"},
		[]string{"the mariners born in %s", "the natives of %s"}},
	{"carries", ship, cargo, 1600,
		[]string{"the cargoes of %s", "the goods carried by %s", "the spices in the hold of %s"},
		[]string{"the ships that carry %s", "the vessels laden with %s"}},
	{"trained_by", mariner, mariner, 900,
		[]string{"the teachers of %s", "the mariners who trained %s", "the mentors of %s"},
		[]string{"the apprentices of %s", "the pupils of %s"}},
	{"lives_in", mariner, port, 1000,
		[]string{"the places of residence of %s", "the towns that house %s", "the ports inhabited by %s"},
		[]string{"the mariners who live in %s", "the residents of %s"}},
	{"member_of", mariner, guild, 800,
		[]string{"the guilds joined by %s", "the houses that admitted %s", "the affiliations of %s"},
		[]string{"the members of %s", "the mariners sworn to %s"}},
}

// frames turn a noun phrase into a question.
var frames = []string{"which are %s?", "name %s", "list %s", "can you tell me %s?", "do you know %s?"}

// newRelations returns the themed relations, then invented ones. Those grow
// rarer by Zipf's law, as the relations of large graphs do.
func newRelations(rng *rand.Rand, n int) []relation {
	relations := append(make([]relation, 0, n), themed[:min(n, len(themed))]...)
	taken := make(map[string]bool)
	for rank := len(relations) + 1; rank <= n; rank++ {
		verb := unique(taken, func(extra int) string { return word(rng, extra) + "n" })
		head, tail := pick(rng, []kind{mariner, ship}), kind(rng.IntN(len(kinds)))
		heads, tails := kinds[head].plural, kinds[tail].plural
		relations = append(relations, relation{verb + "s", head, tail, 1 + 10_000/rank,
			[]string{fmt.Sprintf("the %s %sed by %%s", tails, verb), fmt.Sprintf("the %sees of %%s", verb)},
			[]string{fmt.Sprintf("the %s that %s %%s", heads, verb), fmt.Sprintf("the %sers of %%s", verb)}})
	}
	return relations
}
