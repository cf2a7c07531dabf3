package dataset

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"sync"
	"sync/atomic"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parallel"
	"github.com/geoparq/geoparq/internal/store"
)

// Transfers counts how a draft's files came to be in their places.
type Transfers struct {
	// FilesReused were copied inside the store, linked, or there already.
	FilesReused int
	// BytesUploaded is the size of the others.
	BytesUploaded int64
}

// Transfers counts the files that have been committed.
func (d *Draft) Transfers() Transfers { return d.transfers }

// Create starts a file at a path below data/, with forward slashes. Its commit does not publish the dataset.
// If it is likely that the previous release has a file with the same bytes, its upload waits until that is known.
func (d *Draft) Create(ctx context.Context, path string, likelyUnchanged bool) (_ store.Pending, err error) {
	if !staysInside(path) {
		return nil, fmt.Errorf("%q cannot be the name of a file in a dataset", path)
	}
	f := &draftFile{draft: d, file: File{Path: dataFolder + "/" + path, Box: geo.EmptyBox()}, sum: sha256.New()}
	if d.repeated {
		f.Reusable = store.Rehearse(d.options.CreateOptions)
		return f, nil
	}
	var maker fileMaker = d.site
	if d.contractor != nil {
		maker = d.contractor
	}
	f.Reusable, err = maker.create(ctx, f.file.Path, likelyUnchanged && d.twins.areWorthTrying())
	if err != nil {
		return nil, err
	}
	return f, nil
}

type draftFile struct {
	store.Reusable
	draft *Draft
	file  File
	sum   hash.Hash
}

func (f *draftFile) Write(b []byte) (int, error) {
	const worthACore = 64 << 10
	var hashing sync.WaitGroup
	hashed := parallel.NewMilestone()
	if len(b) < worthACore {
		f.sum.Write(b)
	} else {
		hashing.Go(func() {
			f.sum.Write(b)
			hashed.Reach()
		})
	}
	n, err := f.Reusable.Write(b) // if that falls short, the file is given up and its hash with it
	hashing.Wait()
	hashed.Follow()
	f.file.Size += int64(n)
	return n, err
}

func (f *draftFile) Commit(check func(store.Object) error) error {
	d := f.draft
	f.file.SHA256 = hex.EncodeToString(f.sum.Sum(nil))
	if d.repeated {
		if err := d.compareRepeated(f.file); err != nil {
			return err
		}
	}
	twin := &store.Twin{Location: d.twins.find(f.file)}
	if twin.Location != "" {
		f.Offer(twin)
	}
	if err := f.Reusable.Commit(check); err != nil {
		return err
	}
	d.files[f.file.Path] = f.file
	d.count(f.file, twin)
	return nil
}

// count takes in how a file came to be in its place.
func (d *Draft) count(f File, twin *store.Twin) {
	if twin.Reused {
		d.transfers.FilesReused++
	} else if !d.repeated {
		d.transfers.BytesUploaded += f.Size
	}
	if d.twins.isFirstFailure(twin) {
		d.notef("%s is unchanged, but was written anew since the old one could not be reused: %v", f.Path, twin.Failure)
	}
}

// Describe says what a file holds, after its commit. The box may be empty.
func (d *Draft) Describe(path string, box geo.Box, rows int64) {
	if f, ok := d.files[dataFolder+"/"+path]; ok {
		f.Box = box
		f.Rows = rows
		d.files[f.Path] = f
	}
}

// content tells files with the same bytes.
type content struct {
	size   int64
	sha256 string
}

func contentOf(f File) content { return content{f.Size, f.SHA256} }

// twins finds the files of the previous release by their content. The zero value has none.
type twins struct {
	locations map[content]string
	hasFailed bool
	refusals  atomic.Int32 // by the store, in a row
}

// list takes the files of a release as those to find.
func (t *twins) list(release *Manifest) {
	t.locations = make(map[content]string, len(release.Files))
	for _, f := range release.Files {
		t.locations[contentOf(f)] = store.Join(release.folder, f.Path)
	}
}

// areWorthTrying gives up on a store that cannot copy, where each attempt may take all its retries.
func (t *twins) areWorthTrying() bool {
	const mostRefusals = 3
	return len(t.locations) > 0 && t.refusals.Load() < mostRefusals
}

// find returns "" if there is no file to reuse.
func (t *twins) find(f File) string {
	if !t.areWorthTrying() {
		return ""
	}
	return t.locations[contentOf(f)]
}

// isFirstFailure takes in the outcome of an offer.
func (t *twins) isFirstFailure(twin *store.Twin) bool {
	if twin.Reused {
		t.refusals.Store(0)
	}
	if twin.Failure == nil {
		return false
	}
	if !errors.Is(twin.Failure, store.ErrNoTwin) {
		t.refusals.Add(1)
	}
	isFirst := !t.hasFailed
	t.hasFailed = true
	return isFirst
}
