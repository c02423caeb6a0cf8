package fed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"go.yaml.in/yaml/v4"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/fedpriv/fedpriv/crypto/align"
	"github.com/fedpriv/fedpriv/crypto/rounds"
	"github.com/fedpriv/fedpriv/fed/wire"
)

// A council is the server in conversation with all its silos.
type council struct {
	meeting
	view  *View
	silos []link
}

// convene sends the View's plan to the silos, and has them agree on their first keys.
func convene(m meeting, view *View) (*council, error) {
	c := &council{meeting: m, view: view}
	for i, stream := range m.streams {
		c.silos = append(c.silos, link{stream, view.Plan.Silos[i], view})
	}
	plan, err := yaml.Marshal(view.Plan)
	if err != nil {
		return nil, err
	}
	if err := c.broadcast(&wire.Message{Body: &wire.Message_Plan{Plan: plan}}); err != nil {
		return nil, err
	}
	if err := c.agreeKeys(); err != nil {
		return nil, err
	}
	return c, blameSilos(c.align())
}

// each talks to all the silos at once. The first failure ends the meeting.
func (c *council) each(talk func(i int, silo link) error) error {
	var talks sync.WaitGroup
	for i, silo := range c.silos {
		talks.Go(func() {
			if err := talk(i, silo); err != nil {
				c.abort(siloFault{silo.peer, err})
			}
		})
	}
	talks.Wait()
	return context.Cause(c.ctx)
}

// blameSilos marks the failure of a protocol as that of a silo's reply, so that
// the run is tried again. Whose it was cannot always be told once they are combined.
func blameSilos(err error) error {
	if err == nil {
		return nil
	}
	return siloFault{"(unknown)", err}
}

func (c *council) broadcast(m *wire.Message) error {
	return c.each(func(_ int, silo link) error { return silo.send(m) })
}

func (c *council) start(request *wire.Request) error {
	return c.broadcast(&wire.Message{Body: &wire.Message_Request{Request: request}})
}

// await makes a request that every silo answers, when it is done, by sending it back.
func (c *council) await(kind wire.Request_Kind) error {
	return c.each(func(_ int, silo link) error {
		m, err := silo.ask(kind)
		if err == nil && m.GetRequest().GetKind() != kind {
			err = fmt.Errorf("got %s where %s was due", kindOf(m), kind)
		}
		return err
	})
}

// exchange carries the rounds of a protocol in messages of one kind.
func (c *council) exchange(kind string) rounds.Exchange {
	return func(requests [][]byte) ([][]byte, error) {
		replies := make([][]byte, len(requests))
		return replies, c.each(func(i int, silo link) (err error) {
			if requests[i] == nil {
				return nil
			}
			if err := silo.send(roundMessage(kind, requests[i])); err != nil {
				return err
			}
			replies[i], err = silo.receiveRound(kind)
			return err
		})
	}
}

// respond is a silo's side of one round.
func (r *siloRun) respond(kind string, m *wire.Message) error {
	reply, err := r.responders[kind].Respond(m.ProtoReflect().Get(roundField(kind)).Bytes())
	if errors.Is(err, align.ErrLimit) {
		return refuse("more alignment than its policy's limits leave")
	}
	if err != nil {
		return fmt.Errorf("a round of %s: %w", kind, err)
	}
	return r.server.send(roundMessage(kind, reply))
}

func roundField(kind string) protoreflect.FieldDescriptor {
	return new(wire.Message).ProtoReflect().Descriptor().Fields().ByName(protoreflect.Name(kind))
}

func roundMessage(kind string, payload []byte) *wire.Message {
	m := new(wire.Message)
	m.ProtoReflect().Set(roundField(kind), protoreflect.ValueOfBytes(payload))
	return m
}

func (l link) receiveRound(kind string) ([]byte, error) {
	m, err := l.receive()
	if err := cmp.Or(err, expect(m, kind)); err != nil {
		return nil, err
	}
	return m.ProtoReflect().Get(roundField(kind)).Bytes(), nil
}
