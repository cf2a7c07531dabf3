// Package critical finds, in an execution trace, the longest chain of work in which each piece needs the one before.
// No number of cores can do the job in less time than that.
//
// Work is the time for which a goroutine runs or is in a system call, and so leaves out waits for a core, a timer
// or the network. What a piece of work needs comes from three sources:
//
//   - the notes of internal/parallel, which hold whether or not anything had to wait;
//   - the trace itself, where one goroutine starts or wakes another;
//   - the stages, each of which needs all earlier work. That covers goroutines which leave no notes.
//
// The collector's background work is left out, and its pauses are on the path.
package critical

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"time"

	"golang.org/x/exp/trace"
)

// Path is the critical path of what followed the first stage's beginning.
type Path struct {
	// Work is that of all goroutines, and Length the part of it that is on the path.
	Work, Length time.Duration
	// Parts add up to Length. The longest comes first.
	Parts []Part
}

// Part is the time that a path spends in a stage, or in a step of one.
type Part struct {
	Name string
	Time time.Duration
}

// Share returns the share of the work that cannot overlap.
func (p Path) Share() float64 { return float64(p.Length) / float64(p.Work) }

// SpeedUp returns how many times faster than one core so many would be, if the rest of the work were spread evenly
// and none of it ran beside the path. It takes no account of what cores share, such as memory and the kernel's locks.
func (p Path) SpeedUp(cores int) float64 { return 1 / (p.Share() + (1-p.Share())/float64(cores)) }

// Read finds the path in a trace.
func Read(r io.Reader) (Path, error) { return read(r, (*model).passTime) }

// read has spend tell the model what work was done up to each event.
func read(r io.Reader, spend func(*model, trace.Event)) (Path, error) {
	events, err := trace.NewReader(r)
	if err != nil {
		return Path{}, err
	}
	m := newModel()
	for {
		e, err := events.ReadEvent()
		if errors.Is(err, io.EOF) {
			return m.path()
		} else if err != nil {
			return Path{}, err
		}
		spend(m, e)
		m.apply(e)
	}
}

func (m *model) path() (Path, error) {
	if m.work == 0 {
		return Path{}, errors.New("the trace has no stage with any work")
	}
	times := map[string]time.Duration{}
	for c := m.longest; c != nil; c = c.before {
		times[c.name] += c.length - c.before.total()
	}
	if m.pauses > 0 {
		times["collector's pauses"] = m.pauses
	}
	p := Path{Work: m.work + m.pauses, Length: m.longest.total() + m.pauses}
	for name, spent := range times {
		p.Parts = append(p.Parts, Part{name, spent})
	}
	slices.SortFunc(p.Parts, func(a, b Part) int {
		return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(a.Name, b.Name))
	})
	return p, nil
}
