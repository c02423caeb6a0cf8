package inquiry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/fedpriv/fedpriv/benchmarks/study"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/qa"
)

// A Sweep is the finished cells of a sweep, or a single run as its only cell.
// The cells share their encoder, and only the few that were used last stay in
// memory. It is safe for concurrent use.
type Sweep struct {
	// Cells are ordered by σ within each group.
	Cells []*Cell
	// Unfinished names the cells that are left out.
	Unfinished []string

	options  Options
	encoders *fed.Encoders
	// working has a place for each use at once, which bounds memory however many wait.
	working chan struct{}

	mutex sync.Mutex
	open  []*Cell // the last used last
	// opening keeps to one load at a time, and attacking to one attack.
	opening, attacking sync.Mutex

	life       context.Context
	end        context.CancelFunc
	background sync.WaitGroup
}

// openCells is how many cells stay in memory.
const openCells = 6

// A Cell is one run of a Sweep.
type Cell struct {
	// Group holds the settings other than σ that differ within the sweep, as NAME=VALUE.
	Group string `json:"group"`
	Sigma string `json:"sigma"`
	// Test is nil if the run has only its server's folder.
	Test      *qa.Metrics `json:"test"`
	Synthetic bool        `json:"synthetic"`

	dir      string
	noise    float64 // orders the values of σ
	settings []study.Field

	loaded *loadedCell // nil while it is not in memory

	attack    sync.Once
	attacked  chan struct{} // closed once the two below are set
	recovered []claim
	failure   error
}

type loadedCell struct {
	*Inquiry
	users sync.WaitGroup
}

// OpenSweep opens the sweep or the run in dir, and loads its first cell.
func OpenSweep(ctx context.Context, dir string, options Options) (*Sweep, error) {
	s := &Sweep{options: options, encoders: &fed.Encoders{Progress: options.Progress}, working: make(chan struct{}, 2*runtime.GOMAXPROCS(0))}
	if err := s.findCells(dir); err != nil {
		return nil, err
	}
	s.life, s.end = context.WithCancel(context.WithoutCancel(ctx))
	err := s.Use(ctx, 0, func(in *Inquiry) error {
		s.Cells[0].Sigma = in.view.Plan.Sigma.String()
		return nil
	})
	if err != nil {
		return nil, cmp.Or(err, s.Close())
	}
	return s, nil
}

func (s *Sweep) findCells(dir string) error {
	folders, err := study.SweepCells(dir)
	if err != nil {
		return err
	}
	if folders == nil {
		// A lone run needs only its server's folder, and its Warnings say what else is amiss.
		cell, _ := readCell(dir)
		s.Cells = []*Cell{cell}
		return nil
	}
	if s.options.Venue != nil {
		return input.Errorf("%s is a sweep, whose silos ran on this machine; leave out --certs", dir)
	}
	for _, folder := range folders {
		if !exists(folder) {
			s.Unfinished = append(s.Unfinished, filepath.Base(folder))
			continue
		}
		cell, err := readCell(folder)
		if err != nil {
			return err
		}
		s.Cells = append(s.Cells, cell)
	}
	if s.Cells == nil {
		return input.Errorf("no cell of the sweep %s has finished; run its command again to resume it", dir)
	}
	group(s.Cells)
	return nil
}

func readCell(dir string) (*Cell, error) {
	cell := &Cell{dir: dir, attacked: make(chan struct{})}
	run, err := study.OpenRun(dir)
	if err != nil {
		return cell, err
	}
	sigma := run.Settings.Pipeline.Sigma
	cell.Sigma, cell.noise, cell.Test, cell.Synthetic = sigma.String(), sigma.All, &run.Result.Test, run.Result.Synthetic
	for _, each := range sigma.Each {
		cell.noise += each / float64(len(sigma.Each))
	}
	// Secrets is a path within each cell, which tells no two cells' settings apart.
	cell.settings = slices.DeleteFunc(study.Fields(&run.Settings), func(f study.Field) bool { return f.Name == "sigma" || f.Name == "secrets" })
	return cell, nil
}

// group puts together the cells that differ in σ alone.
func group(cells []*Cell) {
	var groups []string
	for _, cell := range cells {
		var varied []string
		for i, field := range cell.settings {
			if slices.ContainsFunc(cells, func(other *Cell) bool { return other.settings[i].String() != field.String() }) {
				varied = append(varied, fmt.Sprintf("%s=%s", field.Name, field))
			}
		}
		cell.Group = strings.Join(varied, ", ")
		groups = append(groups, cell.Group)
	}
	slices.SortStableFunc(cells, func(a, b *Cell) int {
		return cmp.Or(cmp.Compare(slices.Index(groups, a.Group), slices.Index(groups, b.Group)), cmp.Compare(a.noise, b.noise))
	})
}

// Use calls work with a cell's Inquiry, which it must neither keep nor close.
func (s *Sweep) Use(ctx context.Context, cell int, work func(*Inquiry) error) error {
	if err := input.Range("cell", cell, 0, len(s.Cells)-1); err != nil {
		return err
	}
	select {
	case s.working <- struct{}{}:
		defer func() { <-s.working }()
	case <-ctx.Done():
		return ctx.Err()
	}
	loaded := s.borrow(s.Cells[cell])
	if loaded == nil {
		var err error
		if loaded, err = s.load(ctx, s.Cells[cell]); err != nil {
			return err
		}
	}
	defer loaded.users.Done()
	return work(loaded.Inquiry)
}

// borrow returns a cell that is in memory, with one more user; or nil.
func (s *Sweep) borrow(cell *Cell) *loadedCell {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if cell.loaded != nil {
		s.open = append(slices.DeleteFunc(s.open, func(other *Cell) bool { return other == cell }), cell)
		cell.loaded.users.Add(1)
	}
	return cell.loaded
}

// load is borrow for a cell that may not be in memory.
func (s *Sweep) load(ctx context.Context, cell *Cell) (*loadedCell, error) {
	s.opening.Lock()
	defer s.opening.Unlock()
	if loaded := s.borrow(cell); loaded != nil {
		return loaded, nil
	}
	if err := s.shrink(openCells - 1); err != nil {
		return nil, err
	}
	in, err := open(ctx, cell.dir, s.options, s.encoders)
	if err != nil {
		return nil, err
	}
	s.mutex.Lock()
	cell.loaded = &loadedCell{Inquiry: in}
	s.mutex.Unlock()
	return s.borrow(cell), nil
}

// shrink closes all but the cells that were used last, once their users are done.
func (s *Sweep) shrink(keep int) (err error) {
	s.mutex.Lock()
	var leaving []*loadedCell
	for ; len(s.open) > keep; s.open = s.open[1:] {
		leaving, s.open[0].loaded = append(leaving, s.open[0].loaded), nil
	}
	s.mutex.Unlock()
	for _, loaded := range leaving {
		loaded.users.Wait()
		err = errors.Join(err, loaded.Close())
	}
	return err
}

// Leak returns what a cell's server can work out near a topic. The first call
// starts the attack on the cell's rows, and until that ends the result is Pending.
func (s *Sweep) Leak(ctx context.Context, cell int, topic int32) (leak *Leak, err error) {
	err = s.Use(ctx, cell, func(in *Inquiry) (err error) {
		c, view := s.Cells[cell], in.view
		c.attack.Do(func() {
			s.background.Go(func() {
				s.attacking.Lock()
				defer s.attacking.Unlock()
				defer close(c.attacked)
				if c.failure = s.life.Err(); c.failure == nil {
					c.recovered, c.failure = recoverTriples(s.life, view)
				}
			})
		})
		select {
		case <-c.attacked:
			leak, err = in.leak(topic, c.recovered)
			return cmp.Or(err, c.failure)
		default:
			if leak, err = in.leak(topic, nil); err == nil {
				leak.Pending, leak.Rows.Private = true, nil
			}
			return err
		}
	})
	return leak, err
}

// Close ends any attack, and closes the cells.
func (s *Sweep) Close() error {
	s.end()
	s.opening.Lock()
	defer s.opening.Unlock()
	defer s.background.Wait()
	return s.shrink(0)
}
