package fed

import (
	"context"
	"fmt"
	"net"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/fedpriv/fedpriv/crypto/certs"
	"github.com/fedpriv/fedpriv/dp"
	"github.com/fedpriv/fedpriv/fed/wire"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/qa"
)

// This file is the made-up federation that the other tests run.

const people, peopleAskedAbout = 60, 48

func person(i int) string { return fmt.Sprintf("person-%02d", i%people) }
func town(i int) string   { return fmt.Sprint("town-", i%5) }
func guild(i int) string  { return fmt.Sprint("guild-", i%4) }

// factsOf gives silo k a relation of its own, and one edge that every silo has.
func factsOf(k int) []graph.Fact {
	relation := fmt.Sprint("relation-", k)
	facts := []graph.Fact{{Head: person(58), Relation: relation, Tail: person(59)}}
	for i := range people {
		tail := []string{town(i), guild(i), person(i + k)}[min(k, 2)]
		facts = append(facts, graph.Fact{Head: person(i), Relation: relation, Tail: tail})
	}
	return facts
}

func questions(from, to int) (asked []qa.Question) {
	for i := from; i < to; i++ {
		topic := person(i)
		mention := [2]int{0, len(topic)}
		asked = append(asked,
			qa.Question{Text: topic + " was born in which town", Mention: mention, Topic: topic, Answers: []string{town(i)}},
			qa.Question{Text: topic + " pays dues to what guild", Mention: mention, Topic: topic, Answers: []string{guild(i)}})
	}
	return asked
}

func smallPlan(silos int) Plan {
	p := Plan{Settings: DefaultSettings()}
	p.Encoder, p.KGE.Dim, p.KGE.Epochs, p.DP.InventLimit = "ngram", 8, 3, 50
	p.QA.Ranker, p.QA.Hops, p.QA.Epochs, p.QA.Hidden1, p.QA.Hidden2 = "anchor", 1, 1, 8, 8
	p.QA.Components, p.QA.Kinds, p.QA.StepWidth = 4, 3, 4
	for k := range silos {
		p.Silos = append(p.Silos, string(rune('a'+k)))
	}
	return p
}

func fusion(name string) func(*Plan) { return func(p *Plan) { p.Fusion = name } }
func plainUnion(p *Plan)             { p.Union = "plain" }
func declared(p *Plan)               { p.Declared = true }
func aligned(p *Plan)                { p.Align = true }
func noLists(p *Plan)                { p.QA.Candidates = "all" }

func guaranteed(mechanism string, epsilon float64) func(*Plan) {
	return func(p *Plan) { p.Declared, p.DP.Mechanism, p.DP.Epsilon = true, mechanism, epsilon }
}

func planWith(silos int, changes ...func(*Plan)) Plan {
	p := smallPlan(silos)
	for _, change := range changes {
		change(&p)
	}
	return p
}

// laxPolicy allows every run without a guarantee.
func laxPolicy(peers []string) Policy {
	p := Policy{Peers: peers, Fusions: fusions, Unions: unionNames, MinSigma: new(0.0), ExactNeighbours: true, EntityNames: true, Releases: 1}
	p.Alignment.Lookups, p.Alignment.Resolves, p.Alignment.PeerNames = 1000, 1000, 1000
	return p
}

func budgetPolicy(peers []string, epsilon float64) Policy {
	return Policy{Peers: peers, Fusions: fusions, Unions: unionNames, MaxEpsilon: epsilon, MaxDelta: 1e-5}
}

type federation struct {
	t testing.TB
	Server
	silos []*Silo
	dirs  []string // a simulated silo's View, or a deployed one's state

	policy   Policy
	ofServer *certs.Credentials
	ofSilos  []*certs.Credentials
	// tap, unless nil, may read or change every message of a deployed run's first attempt.
	tap func(silo string, fromSilo bool, m *wire.Message)
	// rejoin is how long the server waits for a second attempt, for which silos that failed are restarted.
	rejoin time.Duration

	mutex  sync.Mutex
	events []string
}

func newFederation(t testing.TB, silos int, changes ...func(*Plan)) *federation {
	f := &federation{t: t, Server: Server{
		Plan: planWith(silos, changes...), Secret: dp.SecretFromSeed(1),
		Train: questions(0, 28), Dev: questions(28, 36), Test: questions(36, peopleAskedAbout),
	}}
	public := Declaration{Relations: map[string]Signature{}}
	for _, name := range graph.Entities(append(factsOf(0), factsOf(1)...)).Names() {
		public.Entities, f.Entities = append(public.Entities, graph.Entity{Name: name}), append(f.Entities, name)
	}
	for k, name := range f.Plan.Silos {
		facts := factsOf(k)
		public.Relations[facts[0].Relation] = Signature{Silo: name}
		f.silos = append(f.silos, &Silo{Name: name, Facts: facts, Declared: public, Secret: SeededSecret(1, name)})
		f.dirs = append(f.dirs, filepath.Join(t.TempDir(), name))
	}
	var err error
	f.policy = laxPolicy(f.Plan.Silos)
	f.ofServer, f.ofSilos, err = certs.Trial("server", f.Plan.Silos)
	require.NoError(t, err)
	return f
}

func (f *federation) simulate() (outcome *Outcome) {
	f.Dir = f.t.TempDir()
	for i := range f.dirs {
		f.dirs[i] = f.t.TempDir()
	}
	_, err := Simulate(f.t.Context(), f.silos, f.dirs, func(ctx context.Context, venue Venue) (err error) {
		outcome, err = f.Run(ctx, venue)
		return err
	})
	require.NoError(f.t, err)
	return outcome
}

func (f *federation) log(event string) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.events = append(f.events, event)
}

func (f *federation) logged() string {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return fmt.Sprint(f.events)
}

// patience is long enough that a party which waits it out fails its test.
const patience = time.Minute

func loopback(t testing.TB) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	return listener
}

func routeTo(listener net.Listener, credentials *certs.Credentials) Route {
	return Route{Address: listener.Addr().String(), ServerName: "server", Credentials: credentials, Patience: Patience{Wait: patience}}
}

// A deployment is a run over loopback, with policies.
type deployment struct {
	*Outcome
	err error
	// siloErrs says how each silo's first attempt ended.
	siloErrs []error
}

// deploy starts the server, lets the intruders call on it, and then starts the silos.
func (f *federation) deploy(intruders ...func(net.Listener)) (d deployment) {
	f.Dir, d.siloErrs = f.t.TempDir(), make([]error, len(f.silos))
	venue := Venue{loopback(f.t), f.ofServer, Patience{patience, f.rejoin, f.log}}
	ctx, cancel := context.WithTimeout(f.t.Context(), patience/2)
	var parties sync.WaitGroup
	defer cancel()
	whileServing, served := context.WithCancel(ctx)
	parties.Go(func() {
		defer served()
		d.Outcome, d.err = f.conduct(ctx, venue)
	})
	for _, intrude := range intruders {
		intrude(venue.Listener)
	}
	for i, silo := range f.silos {
		parties.Go(func() {
			route := routeTo(venue.Listener, f.ofSilos[i])
			if _, d.siloErrs[i] = silo.Join(ctx, route, f.policy, f.dirs[i]); d.siloErrs[i] != nil && f.rejoin > 0 {
				_, _ = silo.Join(whileServing, route, f.policy, f.dirs[i]) // the server's result covers it
			}
		})
	}
	parties.Wait()
	return d
}

// conduct is Server.Run, with the tap on its streams if there is one.
func (f *federation) conduct(ctx context.Context, venue Venue) (outcome *Outcome, err error) {
	if f.tap == nil {
		return f.Run(ctx, venue)
	}
	sets, err := f.encode(ctx)
	if err != nil {
		return nil, err
	}
	err = venue.host(ctx, f.Plan.Silos, func(m meeting) error {
		if outcome == nil {
			for i, s := range m.streams {
				m.streams[i] = newStream(s.ctx, tapped{s, f, f.Plan.Silos[i]})
			}
		}
		r := &serverRun{Server: &f.Server, questions: sets}
		outcome = &r.Outcome
		return r.attempt(m)
	})
	return outcome, err
}

type tapped struct {
	*stream
	federation *federation
	silo       string
}

func (t tapped) pass(fromSilo bool, m *wire.Message) *wire.Message {
	t.federation.mutex.Lock()
	defer t.federation.mutex.Unlock()
	m = proto.CloneOf(m)
	t.federation.tap(t.silo, fromSilo, m)
	return m
}

func (t tapped) Send(m *wire.Message) error { return t.send(t.pass(false, m)) }

func (t tapped) Recv() (*wire.Message, error) {
	m, err := t.receive()
	if err != nil {
		return nil, err
	}
	return t.pass(true, m), nil
}

// overhear deploys a run, and returns what each silo sent that is not a fresh key or a signature.
func (f *federation) overhear() (deployment, map[string][]string) {
	heard := map[string][]string{}
	f.tap = func(silo string, fromSilo bool, m *wire.Message) {
		if fromSilo && kindOf(m) != "keys" {
			heard[silo] = append(heard[silo], m.String())
		}
	}
	defer func() { f.tap = nil }()
	return f.deploy(), heard
}

func request(kind wire.Request_Kind) *wire.Message {
	return &wire.Message{Body: &wire.Message_Request{Request: &wire.Request{Kind: kind}}}
}
