package parallel

import (
	"context"
	"runtime/trace"
	"strconv"
	"sync/atomic"
)

// An execution trace shows only the waits that happened, on the cores that there were. The notes in this file tell it
// what each piece of work needs on any number of cores. They change nothing, and are skipped unless a trace is taken.

// The categories of those notes. The message is the number of a [Milestone], or the name of a [Stage].
const (
	NoteStage  = "stage"
	NoteReach  = "reach"
	NoteFollow = "follow"
	NoteResume = "resume"
)

// Stage notes that a named part of the whole job begins, and that it needs all the work so far.
func Stage(name string) { trace.Log(context.Background(), NoteStage, name) }

// Step names the caller's work within its stage, until End is called on the result.
func Step(name string) *trace.Region { return trace.StartRegion(context.Background(), name) }

// Milestone stands, in a trace, for work that other work needs. The zero value notes nothing.
type Milestone uint64

var milestones atomic.Uint64

// NewMilestone returns one for the caller's work so far.
func NewMilestone() Milestone {
	if !trace.IsEnabled() {
		return 0
	}
	m := Milestone(milestones.Add(1))
	m.Reach()
	return m
}

// Reach adds the caller's work so far to the milestone.
func (m Milestone) Reach() { m.note(NoteReach) }

// Follow notes that what the caller does next needs the milestone too, whether or not it had to wait.
func (m Milestone) Follow() { m.note(NoteFollow) }

// Resume notes that what the caller does next needs the milestone alone, so that another core could have done it.
func (m Milestone) Resume() { m.note(NoteResume) }

// Aside calls f, as work that needs the milestone alone and is added to it. The caller's own work goes on beside that.
func (m Milestone) Aside(f func()) {
	if m != 0 {
		defer NewMilestone().Resume()
	}
	m.Resume()
	f()
	m.Reach()
}

func (m Milestone) note(category string) {
	if m != 0 {
		trace.Log(context.Background(), category, strconv.FormatUint(uint64(m), 10))
	}
}
