package dataset

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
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
//	table-N  is the same for a catalogue, where the path starts with a table's folder.
//	permit   lets other machines write files and notes for the run, for as long as it is there.
//	scratch-NAME is what those hand to each other.
const (
	journalFolder   = ".geoparq"
	leaseName       = "lease"
	pulseName       = "pulse"
	notePrefix      = "file-"
	tableNotePrefix = "table-"
	permitName      = "permit"
	scratchPrefix   = "scratch-"

	pulseInterval = 2 * time.Second // Google allows one write a second to an object
	deadAfter     = 5 * pulseInterval
)

var errLeaseLost = errors.New("another run has taken it over, since this one was silent for too long")

// journal is the claim of a live run on a prefix.
type journal struct {
	ctx        context.Context // outlives the run's own, so that no write is cut short and tidying up goes on
	location   string
	run        string
	notePrefix string
	files      []string   // announced, below location
	listing    sync.Mutex // guards them while one file is made and another committed
	stop       func()
	// undecided is set if the manifest may yet arrive, so that only the next run can tell what to remove.
	undecided bool
	isShared  bool // with other machines
}

// takeJournal claims a prefix, after it has removed what dead runs left there.
func takeJournal(ctx context.Context, location, notePrefix string) (*journal, error) {
	if err := clearJournals(ctx, location); err != nil {
		return nil, err
	}
	j, err := openJournal(ctx, location)
	if err != nil {
		return nil, err
	}
	j.notePrefix = notePrefix
	return j, nil
}

// openJournal claims a prefix that [clearJournals] has found free.
func openJournal(ctx context.Context, location string) (*journal, error) {
	j := &journal{ctx: context.WithoutCancel(ctx), location: location, run: rand.Text(), stop: func() {}}
	err := putFile(j.ctx, j.locationOf(leaseName), []byte(j.run))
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
	j.stop = func() {
		close(done)
		pulsing.Wait()
	}
	return j, nil
}

// checkAlone follows the write of the lease, so that of two runs that start together at least one sees the other.
func (j *journal) checkAlone(ctx context.Context) error {
	objects, err := listJournals(ctx, j.location)
	for _, object := range objects {
		if isLease(object) && object != j.path(leaseName) {
			return store.ErrBusy
		}
	}
	return err
}

func (j *journal) path(name string) string { return path.Join(journalFolder, j.run, name) }

func (j *journal) locationOf(name string) string { return store.Join(j.location, j.path(name)) }

// pulse returns when done is closed and the beats have arrived. A slow one does not hold up the next, and is
// not given up early either: it could then arrive after the journal has been removed.
func (j *journal) pulse(done <-chan struct{}) {
	ctx, giveUp := context.WithCancel(j.ctx)
	defer giveUp()
	var sending sync.WaitGroup
	for beat := 0; ; beat++ {
		select {
		case <-done:
			defer time.AfterFunc(deadAfter/2, giveUp).Stop()
			sending.Wait()
			return
		case <-time.After(pulseInterval):
			sending.Go(func() {
				_ = putFile(ctx, j.locationOf(pulseName), []byte(strconv.Itoa(beat))) // the next may get through
			})
		}
	}
}

// checkLease returns errLeaseLost if another run has taken the prefix over.
func (j *journal) checkLease(ctx context.Context) error {
	_, err := readFile(ctx, j.locationOf(leaseName))
	if errors.Is(err, fs.ErrNotExist) {
		return errLeaseLost
	}
	return err
}

func isLease(object string) bool { return path.Base(object) == leaseName }

func (j *journal) noteName(i int) string { return j.notePrefix + strconv.Itoa(i) }

// announce makes a file ours to delete, before it exists.
func (j *journal) announce(file string) error {
	j.listing.Lock()
	number := len(j.files)
	j.files = append(j.files, file)
	j.listing.Unlock()
	return putFile(j.ctx, j.locationOf(j.noteName(number)), []byte(file))
}

// retract takes back the announcement of a file.
func (j *journal) retract(file string) {
	j.listing.Lock()
	defer j.listing.Unlock()
	for number, announced := range j.files {
		if announced == file {
			j.files[number] = ""
			_ = store.Remove(j.ctx, j.locationOf(j.noteName(number))) // close tries again
		}
	}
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
	var notes []string
	for i := range j.files {
		notes = append(notes, j.path(j.noteName(i)))
	}
	shared, err := j.recall()
	if notes = append(notes, shared...); err != nil || len(notes) == 0 {
		return err
	}
	if j.undecided {
		return store.ErrUncertain
	}
	err = j.checkLease(j.ctx)
	if err == nil && j.notePrefix == tableNotePrefix {
		err = removeUnpublishedTables(j.ctx, j.location, j.files)
	} else if err == nil {
		err = removeUnpublished(j.ctx, j.location, j.files)
	}
	if err != nil && !errors.Is(err, errLeaseLost) { // without a lease, the files bear another run's names
		return err
	}
	return remove(j.ctx, j.location, notes)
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
	var published []string                                   // folders
	if top != nil && !slices.Contains(files, ManifestName) { // which only a catalogue's run announces
		published = append(top.Releases, top.Data())
	}
	var manifests, data []string
	for _, file := range files {
		folder, _, _ := strings.Cut(file, "/")
		switch {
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

// removeUnpublishedTables is [removeUnpublished] for a catalogue's journal. What the next catalogue names stays too.
func removeUnpublishedTables(ctx context.Context, location string, files []string) error {
	if len(files) == 0 {
		return nil
	}
	next, isWhole, err := readNextListing(ctx, location)
	if err != nil {
		return err
	}
	current, err := readListing(ctx, store.Join(location, CatalogName))
	if err != nil && !errors.Is(err, errForeignCatalog) {
		return err
	}
	unnamed := map[string][]string{} // by folder
	for _, file := range files {
		folder, below, _ := strings.Cut(file, "/")
		if file != "" && !current.holds(folder, below) && (!isWhole || !next.holds(folder, below)) {
			unnamed[folder] = append(unnamed[folder], below)
		}
	}
	for folder, files := range unnamed {
		if err := removeUnpublished(ctx, store.Join(location, folder), files); err != nil {
			return err
		}
	}
	return nil
}

// listJournals returns the paths of all journals' objects.
func listJournals(ctx context.Context, location string) (objects []string, err error) {
	entries, err := list(ctx, store.Join(location, journalFolder))
	for _, e := range entries {
		name := path.Base(e.Path)
		isInRunFolder := strings.Count(e.Path, "/") == 1
		isNote := strings.HasPrefix(name, notePrefix) || strings.HasPrefix(name, tableNotePrefix)
		isShared := name == permitName || strings.HasPrefix(name, scratchPrefix)
		if isInRunFolder && (name == leaseName || name == pulseName || isNote || isShared) {
			objects = append(objects, journalFolder+"/"+e.Path)
		}
	}
	return objects, err
}
