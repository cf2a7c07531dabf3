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

// remoteSite is an empty prefix. Files go straight to their places, since a bucket can rename nothing.
type remoteSite struct {
	*journal
	options Options
}

func beginRemote(ctx context.Context, location string, o Options) (site, error) {
	if err := clearJournals(ctx, location); err != nil {
		return nil, err
	}
	j, err := openJournal(ctx, location)
	if err != nil {
		return nil, err
	}
	s := &remoteSite{j, o}
	s.options.Overwrite = false
	if err := s.checkVacant(ctx); err != nil {
		_ = j.close()
		return nil, err
	}
	return s, nil
}

func (s *remoteSite) checkVacant(ctx context.Context) error {
	if err := s.checkManifest(ctx); err != nil {
		return err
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

// checkManifest returns an error if the manifest at the location, if there is one, leaves no room for the draft.
func (s *remoteSite) checkManifest(ctx context.Context) error {
	if s.options.Release != "" {
		return checkRelease(ctx, s.location, s.options.Release)
	}
	top, err := readManifest(ctx, s.location)
	switch {
	case top == nil:
		return err
	case len(top.Releases) > 0:
		return errHasReleases
	}
	return errors.New("it holds a dataset, and one in a bucket cannot be replaced in one step; " +
		"choose an empty prefix, with Options.Release NAME if it is to be updated")
}

// folder returns the location of the dataset or release.
func (s *remoteSite) folder() string {
	if s.options.Release == "" {
		return s.location
	}
	return store.Join(s.location, s.options.Release)
}

func (s *remoteSite) create(ctx context.Context, name string) (store.Pending, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	if err := s.announce(path.Join(s.options.Release, name)); err != nil {
		return nil, err
	}
	pending, err := store.CreateWith(ctx, store.Join(s.folder(), name), s.options.CreateOptions)
	if err != nil {
		return nil, s.explain(name, err)
	}
	return &remoteFile{pending, s, name}, nil
}

// explain disowns a file that somebody else has put in the place of one of ours.
func (s *remoteSite) explain(name string, err error) error {
	if !errors.Is(err, store.ErrExists) {
		return err
	}
	s.retract()
	return fmt.Errorf("somebody else has written %s meanwhile", name)
}

type remoteFile struct {
	store.Pending
	site *remoteSite
	name string
}

func (f *remoteFile) Commit(check func(store.Object) error) error {
	err := f.Pending.Commit(func(written store.Object) error {
		if err := check(written); err != nil {
			return err
		}
		return f.site.checkLease(f.site.ctx)
	})
	return f.site.explain(f.name, err)
}

func (s *remoteSite) commit(ctx context.Context, manifest []byte) error {
	if err := s.checkLease(ctx); err != nil {
		return err
	}
	if err := s.checkUploads(ctx); err != nil {
		return err
	}
	if s.options.Release == "" {
		return s.swapManifest(ctx, nil, manifest)
	}
	// It is a leftover until the manifest above names the release.
	pending, err := s.create(ctx, ManifestName)
	if err != nil {
		return err
	}
	return store.Fill(pending, manifest)
}

// checkUploads returns an error unless the data folder holds this run's files, by their names, and no others.
func (s *remoteSite) checkUploads(ctx context.Context) error {
	data := path.Join(s.options.Release, dataFolder)
	entries, err := list(ctx, store.Join(s.location, data))
	if err != nil {
		return err
	}
	found := make(map[string]bool, len(entries))
	for _, e := range entries {
		found[data+"/"+e.Path] = true
	}
	for _, file := range s.files {
		if file != "" && !found[file] {
			return fmt.Errorf("%q was uploaded, but the store does not list it under that name", file)
		}
		delete(found, file)
	}
	if len(found) > 0 {
		return fmt.Errorf("somebody else has written %q meanwhile", slices.Min(slices.Collect(maps.Keys(found))))
	}
	return nil
}

// swapManifest is safe against a pause after the check of the lease: whoever revokes that also calls [fence].
func (s *remoteSite) swapManifest(ctx context.Context, old, manifest []byte) error {
	if err := s.checkLease(ctx); err != nil {
		return err
	}
	err := swapManifest(ctx, s.location, old, manifest, s.options.Note)
	if errors.Is(err, store.ErrUncertain) {
		s.undecided = true
	}
	if err == nil && old == nil && errors.Is(s.checkLease(ctx), errLeaseLost) {
		return s.withdraw(ctx, manifest)
	}
	return err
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
