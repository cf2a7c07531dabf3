package critical

import (
	"strings"
	"time"

	"golang.org/x/exp/trace"

	"github.com/geoparq/geoparq/internal/parallel"
)

// chain is the longest run of dependent work that leads up to some point. nil is no work.
type chain struct {
	before *chain
	name   string        // of its last piece
	length time.Duration // of all
}

func (c *chain) total() time.Duration {
	if c == nil {
		return 0
	}
	return c.length
}

func longer(a, b *chain) *chain {
	if b.total() > a.total() {
		return b
	}
	return a
}

// place is a point in the work.
type place struct {
	chain *chain
	// name is the stage, and each step within it after a separator.
	name string
}

const separator = " > "

// goroutine is one that descends from a goroutine which began a stage.
type goroutine struct {
	place
	isWorking bool
	since     trace.Time
}

type model struct {
	goroutines map[trace.GoID]*goroutine
	milestones map[string]place

	longest      *chain
	work, pauses time.Duration
	pausedAt     trace.Time
}

func newModel() *model {
	return &model{goroutines: map[trace.GoID]*goroutine{}, milestones: map[string]place{}}
}

// passTime brings the goroutines that an event concerns up to its time.
func (m *model) passTime(e trace.Event) {
	m.catchUp(m.goroutines[e.Goroutine()], e.Time())
	if id, ok := changedGoroutine(e); ok {
		m.catchUp(m.goroutines[id], e.Time())
	}
	if len(m.goroutines) == 0 || e.Kind() != trace.EventRangeBegin && e.Kind() != trace.EventRangeEnd {
		return
	}
	switch {
	case !strings.HasPrefix(e.Range().Name, "stop-the-world (GC"):
	case e.Kind() == trace.EventRangeBegin:
		m.pausedAt = e.Time()
	case m.pausedAt != 0:
		m.pauses += e.Time().Sub(m.pausedAt)
	}
}

func (m *model) catchUp(g *goroutine, now trace.Time) {
	if g == nil {
		return
	}
	if g.isWorking && now > g.since {
		m.spend(g, now.Sub(g.since))
	}
	g.since = now
}

func (m *model) spend(g *goroutine, work time.Duration) {
	g.chain = &chain{g.chain, g.name, g.chain.total() + work}
	m.longest = longer(m.longest, g.chain)
	m.work += work
}

func changedGoroutine(e trace.Event) (_ trace.GoID, ok bool) {
	if e.Kind() != trace.EventStateTransition || e.StateTransition().Resource.Kind != trace.ResourceGoroutine {
		return 0, false
	}
	return e.StateTransition().Resource.Goroutine(), true
}

// apply takes in what an event says of who needs what.
func (m *model) apply(e trace.Event) {
	actor := m.goroutines[e.Goroutine()]
	if id, ok := changedGoroutine(e); ok {
		m.changeState(id, e.StateTransition(), actor)
		return
	}
	switch kind := e.Kind(); {
	case kind == trace.EventLog && e.Log().Category == parallel.NoteStage:
		m.goroutines[e.Goroutine()] = &goroutine{place{m.longest, e.Log().Message}, true, e.Time()}
	case actor == nil:
	case kind == trace.EventLog:
		m.note(actor, e.Log())
	case kind == trace.EventRegionBegin:
		actor.name += separator + e.Region().Type
	case kind == trace.EventRegionEnd:
		actor.name = strings.TrimSuffix(actor.name, separator+e.Region().Type)
	}
}

// changeState takes in what the actor, which may be nil, has done to a goroutine.
func (m *model) changeState(id trace.GoID, change trace.StateTransition, actor *goroutine) {
	from, to := change.Goroutine()
	if from == trace.GoNotExist && actor != nil && !isRuntimes(change.Stack) {
		m.goroutines[id] = &goroutine{place: actor.place}
	}
	g := m.goroutines[id]
	if g == nil {
		return
	}
	g.isWorking = to.Executing()
	if from == trace.GoWaiting && actor != nil {
		g.chain = longer(g.chain, actor.chain)
	}
}

// isRuntimes reports whether a goroutine that starts so is the runtime's own, as the collector's workers are.
func isRuntimes(start trace.Stack) bool {
	for frame := range start.Frames() {
		return strings.HasPrefix(frame.Func, "runtime.") && !strings.HasPrefix(frame.Func, "runtime.coro")
	}
	return false
}

func (m *model) note(g *goroutine, note trace.Log) {
	milestone, isKnown := m.milestones[note.Message]
	switch {
	case note.Category == parallel.NoteReach && !isKnown:
		m.milestones[note.Message] = g.place
	case note.Category == parallel.NoteReach:
		m.milestones[note.Message] = place{longer(milestone.chain, g.chain), milestone.name}
	case note.Category == parallel.NoteFollow:
		g.chain = longer(g.chain, milestone.chain)
	case note.Category == parallel.NoteResume && isKnown:
		g.place = milestone
	}
}
