package dataset

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/geoparq/geoparq/internal/store"
)

// A run that writes to a bucket keeps these objects in a folder of its own below journalFolder:
//
//	lease    is written once. Whoever takes the run for dead deletes it, and without it the run changes nothing more.
//	pulse    changes for as long as the run lives. No clocks are compared.
//	file-N   holds the path of a file, and is written before that file is.
const (
	journalFolder = ".geoparq"
	leaseName     = "lease"
	pulseName     = "pulse"
	notePrefix    = "file-"

	pulseInterval = 2 * time.Second // Google allows one write a second to an object
	deadAfter     = 5 * pulseInterval
)

var errLeaseLost = errors.New("another run has taken it over, since this one was silent for too long")

// journal is the claim of a live run on a prefix.
type journal struct {
	ctx      context.Context // outlives the run's own, so that no write is cut short and tidying up goes on
	location string
	run      string
	files    []string // announced, below location
	stop     func()
	// undecided is set if the manifest may yet arrive, so that only the next run can tell what to remove.
	undecided bool
}

// openJournal claims a prefix that [clearJournals] has found free.
func openJournal(ctx context.Context, location string) (*journal, error) {
	j := &journal{ctx: context.WithoutCancel(ctx), location: location, run: rand.Text(), stop: func() {}}
	err := putFile(j.ctx, j.at(leaseName), []byte(j.run))
	if err == nil {
		err = j.checkAlone(ctx)
	}
	if err != nil {
		_ = j.close()
		return nil, err
	}
	done := make(chan struct{})
	var pulsing sync.WaitGroup
	pulsing.Go(func() { j.pulse(done) })
	j.stop = func() { close(done); pulsing.Wait() }
	return j, nil
}

// checkAlone follows the write of the lease, so that of two runs that start together at least one sees the other.
func (j *journal) checkAlone(ctx context.Context) error {
	objects, err := listJournals(ctx, j.location)
	for _, object := range objects {
		if path.Base(object) == leaseName && object != j.path(leaseName) {
			return store.ErrBusy
		}
	}
	return err
}

func (j *journal) path(name string) string { return path.Join(journalFolder, j.run, name) }

func (j *journal) at(name string) string { return store.Join(j.location, j.path(name)) }

func (j *journal) pulse(done <-chan struct{}) {
	for beat := 0; ; beat++ {
		select {
		case <-done:
			return
		case <-time.After(pulseInterval):
			ctx, cancel := context.WithTimeout(j.ctx, deadAfter/2)
			_ = putFile(ctx, j.at(pulseName), []byte(strconv.Itoa(beat))) // the next may get through
			cancel()
		}
	}
}

func (j *journal) held(ctx context.Context) error {
	_, err := readFile(ctx, j.at(leaseName))
	if errors.Is(err, fs.ErrNotExist) {
		return errLeaseLost
	}
	return err
}

func noteName(i int) string { return notePrefix + strconv.Itoa(i) }

// announce makes a file ours to delete, before it exists.
func (j *journal) announce(file string) error {
	j.files = append(j.files, file)
	return putFile(j.ctx, j.at(noteName(len(j.files)-1)), []byte(file))
}

// retract takes back the last announcement.
func (j *journal) retract() {
	last := len(j.files) - 1
	j.files[last] = ""
	_ = store.Remove(j.ctx, j.at(noteName(last))) // close tries again
}

// close removes the files unless they were published, and then the journal. What it cannot remove stays listed
// for the next run.
func (j *journal) close() error {
	err := j.settleFiles()
	j.stop()
	return cmp.Or(err, remove(j.ctx, j.location, []string{j.path(pulseName), j.path(leaseName)}))
}

// settleFiles removes the files that were not published, and then the notes.
func (j *journal) settleFiles() error {
	if len(j.files) == 0 {
		return nil
	}
	if j.undecided {
		return store.ErrUncertain
	}
	err := j.held(j.ctx)
	if err == nil {
		err = removeUnpublished(j.ctx, j.location, j.files)
	}
	if err != nil && !errors.Is(err, errLeaseLost) { // without a lease, the files bear another run's names
		return err
	}
	notes := make([]string, len(j.files))
	for i := range notes {
		notes[i] = j.path(noteName(i))
	}
	return remove(j.ctx, j.location, notes)
}

// fence stops a run that has lost its lease from publishing a release after all. That run's write is conditional on
// the top manifest that it read while it held the lease, so this changes the manifest, by a blank line.
func fence(ctx context.Context, location string, files []string) error {
	if !slices.ContainsFunc(files, func(file string) bool { return path.Base(file) == ManifestName }) {
		return nil // it had not got that far, and will check its lease again
	}
	top, err := readManifest(ctx, location)
	if top != nil {
		err = swapManifest(ctx, location, top.text, slices.Concat(top.text, []byte("\n")), nil)
	}
	if errors.Is(err, errForeign) || errors.Is(err, store.ErrConflict) { // any other change does as well
		return nil
	}
	return err
}

// removeUnpublished removes those of a journal's files that are part of no dataset or release.
func removeUnpublished(ctx context.Context, location string, files []string) error {
	top, err := readManifest(ctx, location)
	if errors.Is(err, errForeign) {
		err = nil
	}
	if err != nil {
		return err
	}
	var published []string // folders
	if top != nil {
		published = append(top.Releases, top.Data())
	}
	var manifests, data []string
	for _, file := range files {
		switch folder, _, _ := strings.Cut(file, "/"); {
		case file == "" || slices.Contains(published, folder):
		case path.Base(file) == ManifestName:
			manifests = append(manifests, file)
		default:
			data = append(data, file)
		}
	}
	if err := remove(ctx, location, manifests); err != nil { // first, so that none lists what is gone
		return err
	}
	return remove(ctx, location, data)
}

// listJournals returns the paths of all journals' objects.
func listJournals(ctx context.Context, location string) (objects []string, err error) {
	entries, err := list(ctx, store.Join(location, journalFolder))
	for _, e := range entries {
		if name := path.Base(e.Path); strings.Count(e.Path, "/") == 1 && (name == leaseName || name == pulseName || strings.HasPrefix(name, notePrefix)) {
			objects = append(objects, journalFolder+"/"+e.Path)
		}
	}
	return objects, err
}

// clearJournals removes what dead runs have left at a location, or returns store.ErrBusy if one lives.
func clearJournals(ctx context.Context, location string) error {
	objects, err := listJournals(ctx, location)
	if err != nil || len(objects) == 0 {
		return err
	}
	leases := slices.DeleteFunc(slices.Clone(objects), func(object string) bool { return path.Base(object) != leaseName })
	if err := awaitDeath(ctx, location, leases); err != nil {
		return err
	}
	if err := remove(ctx, location, leases); err != nil {
		return err
	}
	// Holding a lease keeps a third run from starting to write under the very names that are being removed.
	j, err := openJournal(ctx, location)
	if err != nil {
		return err
	}
	defer j.close() // a lease that stays is found by the run that follows
	if objects, err = listJournals(ctx, location); err != nil {
		return err
	}
	objects = slices.DeleteFunc(objects, func(object string) bool {
		return path.Base(object) == leaseName || object == j.path(pulseName)
	})
	files, err := readNotes(ctx, location, objects)
	if err != nil {
		return err
	}
	if err := fence(ctx, location, files); err != nil {
		return err
	}
	if err := removeUnpublished(ctx, location, files); err != nil {
		return err
	}
	return remove(ctx, location, objects)
}

// awaitDeath watches the pulses that go with the leases.
func awaitDeath(ctx context.Context, location string, leases []string) error {
	first := map[string]string{}
	for waited := time.Duration(0); len(leases) > 0; waited += pulseInterval / 2 {
		for _, lease := range leases {
			beat, err := readFile(ctx, store.Join(location, path.Join(path.Dir(lease), pulseName)))
			if unlessMissing(err) != nil {
				return err
			}
			if waited == 0 {
				first[lease] = string(beat)
			} else if len(beat) > 0 && first[lease] != string(beat) {
				return store.ErrBusy
			}
		}
		if waited >= deadAfter {
			break
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pulseInterval / 2):
		}
	}
	return nil
}

// readNotes returns the files that are announced among a journal's objects.
func readNotes(ctx context.Context, location string, objects []string) (files []string, err error) {
	var mu sync.Mutex
	err = forEach(objects, func(object string) error {
		if !strings.HasPrefix(path.Base(object), notePrefix) {
			return nil
		}
		text, err := readFile(ctx, store.Join(location, object))
		if err != nil {
			return unlessMissing(err)
		}
		if !isDraftPath(string(text)) {
			return fmt.Errorf("%s names %.200q, which is no file of a dataset; remove that object", object, text)
		}
		mu.Lock()
		defer mu.Unlock()
		files = append(files, string(text))
		return nil
	})
	return files, err
}

// isDraftPath reports whether a run could have announced a path.
func isDraftPath(p string) bool {
	first, rest, _ := strings.Cut(p, "/")
	return staysInside(p) && (first == dataFolder || isReleaseName(first) && (rest == ManifestName || strings.HasPrefix(rest, dataFolder+"/")))
}
