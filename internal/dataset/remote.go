package dataset

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/geoparq/geoparq/internal/store"
)

var errNotReplaceable = errors.New("it holds a dataset, and one in a bucket cannot be replaced in one step; " +
	"choose an empty prefix, with Options.Release NAME if it is to be updated")

// remoteSite is an empty prefix. Files go straight to their places, since a bucket can rename nothing.
type remoteSite struct {
	journal  *journal
	table    string // its folder, if the journal is a catalogue's
	location string
	options  Options
	files    []string         // that were begun, below the folder of the dataset or release
	sizes    map[string]int64 // of those that were commissioned
	manifest []byte           // once it is staged
}

func beginRemote(ctx context.Context, location string, o Options) (site, error) {
	j, err := takeJournal(ctx, location, notePrefix)
	return &remoteSite{journal: j, location: location, options: o}, err
}

// joinRemote writes a table under its catalogue's journal, so that there is one pulse however many tables there are.
func joinRemote(ctx context.Context, j *journal, folder string, o Options) (site, error) {
	s := &remoteSite{journal: j, table: folder, location: store.Join(j.location, folder), options: o}
	return s, clearJournals(ctx, s.location)
}

// tidy has nothing to do, since taking a journal does that.
func (s *remoteSite) tidy(context.Context) error { return nil }

func (s *remoteSite) prepare(ctx context.Context) error {
	if s.options.Release == "" {
		if err := s.checkNoManifest(ctx); err != nil {
			return err
		}
	}
	entries, err := list(ctx, s.folder())
	for _, e := range entries {
		if !strings.HasPrefix(e.Path, journalFolder+"/") {
			return fmt.Errorf("it holds %q, and a dataset needs an empty prefix; "+
				"choose another, or a new folder below it with Options.Release NAME",
				path.Join(s.options.Release, e.Path))
		}
	}
	return err
}

func (s *remoteSite) checkNoManifest(ctx context.Context) error {
	top, err := readManifest(ctx, s.location)
	switch {
	case top == nil:
		return err
	case len(top.Releases) > 0:
		return errHasReleases
	}
	return errNotReplaceable
}

// folder returns the location of the dataset or release.
func (s *remoteSite) folder() string {
	if s.options.Release == "" {
		return s.location
	}
	return store.Join(s.location, s.options.Release)
}

func (s *remoteSite) create(ctx context.Context, name string, hold bool) (store.Reusable, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	if err := s.journal.announce(s.inJournal(name)); err != nil {
		return nil, err
	}
	o := store.UploadOptions{CreateOptions: s.options.CreateOptions, Hold: hold}
	o.Overwrite = false
	o.Guard = func() error { return s.journal.checkLease(s.journal.ctx) }
	pending, err := store.CreateUpload(ctx, store.Join(s.folder(), name), o)
	if err != nil {
		return nil, s.explain(name, err)
	}
	s.files = append(s.files, name)
	return &remoteFile{pending, s, name}, nil
}

func (s *remoteSite) inJournal(name string) string {
	return path.Join(s.table, s.options.Release, name)
}

// explain disowns a file that somebody else has put in the place of one of ours.
func (s *remoteSite) explain(name string, err error) error {
	if !errors.Is(err, store.ErrExists) {
		return err
	}
	s.journal.retract(s.inJournal(name))
	return fmt.Errorf("somebody else has written %s meanwhile", name)
}

type remoteFile struct {
	store.Reusable
	site *remoteSite
	name string
}

func (f *remoteFile) Commit(check func(store.Object) error) error {
	return f.site.explain(f.name, store.WithoutDoubt(f.Reusable.Commit(check)))
}

func (s *remoteSite) stage(ctx context.Context, manifest []byte) error {
	if err := s.journal.checkLease(ctx); err != nil {
		return err
	}
	if err := s.checkUploads(ctx); err != nil {
		return err
	}
	s.manifest = manifest
	if s.options.Release == "" {
		return nil
	}
	return s.uploadManifest(ctx)
}

// uploadManifest writes it as a leftover, which it is until a manifest or catalogue above names it.
func (s *remoteSite) uploadManifest(ctx context.Context) error {
	pending, err := s.create(ctx, ManifestName, false)
	if err != nil {
		return err
	}
	err = store.Fill(pending, s.manifest)
	s.manifest = nil
	return err
}

func (s *remoteSite) reveal(ctx context.Context) error {
	if s.table != "" {
		return s.uploadManifest(ctx)
	}
	return s.swapManifest(ctx, nil, s.manifest)
}

// checkUploads returns an error unless the data folder holds this run's files, by their names, and no others.
func (s *remoteSite) checkUploads(ctx context.Context) error {
	entries, err := list(ctx, store.Join(s.folder(), dataFolder))
	if err != nil {
		return err
	}
	found := make(map[string]int64, len(entries))
	for _, e := range entries {
		found[path.Join(s.options.Release, dataFolder)+"/"+e.Path] = e.Size
	}
	for _, name := range s.files {
		file := path.Join(s.options.Release, name)
		size, isListed := found[file]
		if !isListed {
			return fmt.Errorf("%q was uploaded, but the store does not list it under that name", file)
		}
		if told, ok := s.sizes[name]; ok && size != told {
			return fmt.Errorf("two attempts have written %q with different bytes", file)
		}
		delete(found, file)
	}
	if len(found) > 0 {
		return fmt.Errorf("somebody else has written %q meanwhile", slices.Min(slices.Collect(maps.Keys(found))))
	}
	return nil
}

// swapManifest is safe against a pause after the check of the lease: whoever revokes that also calls [fence].
// A catalogue's table needs none of that, since it is switched only to a release that nobody will discard.
func (s *remoteSite) swapManifest(ctx context.Context, old, manifest []byte) error {
	if err := s.journal.checkLease(ctx); err != nil {
		return err
	}
	err := swapFile(ctx, s.location, ManifestName, old, manifest, s.options.Note)
	if s.table != "" {
		return err
	}
	if errors.Is(err, store.ErrUncertain) {
		s.journal.undecided = true
	}
	if err == nil && old == nil && errors.Is(s.journal.checkLease(ctx), errLeaseLost) {
		return s.withdraw(ctx, manifest)
	}
	return err
}

func (s *remoteSite) close() error {
	if s.table != "" {
		return nil // the catalogue closes the journal
	}
	return s.journal.close()
}

// withdraw takes back a location's first manifest, whose files the next run may have removed already.
// No fence can stop that write, since there was no manifest to change.
func (s *remoteSite) withdraw(ctx context.Context, manifest []byte) error {
	location := store.Join(s.location, ManifestName)
	found, err := readFile(ctx, location)
	if err == nil && bytes.Equal(found, manifest) {
		err = store.Remove(ctx, location)
	}
	if unlessMissing(err) != nil {
		return fmt.Errorf("%w; %w", errLeaseLost, store.ErrUncertain)
	}
	return errLeaseLost
}
