package dataset

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"github.com/geoparq/geoparq/internal/store"
)

// localSite is a folder that is swapped into place.
type localSite struct {
	folder   *store.Folder
	leave    func() // gives up the folder of releases
	location string
	options  Options
	// unnamed is set while a release is in its place, and the manifest above does not name it.
	unnamed bool
}

func beginLocal(ctx context.Context, location string, o Options) (_ site, err error) {
	if location, err = store.Follow(location); err != nil {
		return nil, err
	}
	s := &localSite{leave: func() {}, location: location, options: o}
	defer func() {
		if err != nil {
			s.leave()
		}
	}()
	if o.Release != "" {
		if err := s.enter(location); err != nil {
			return nil, err
		}
		if err := checkRelease(ctx, location, o.Release); err != nil {
			return nil, err
		}
		location = store.Join(location, o.Release)
	}
	s.folder, err = store.CreateFolder(location, func(folder string) error {
		err := replaceable(context.WithoutCancel(ctx), folder, o.Overwrite)
		if err != nil && o.Release != "" {
			return fmt.Errorf("folder %s: %w", o.Release, err)
		}
		return err
	}, o.Note)
	return s, err
}

// enter makes and locks the folder of releases.
func (s *localSite) enter(location string) error {
	err := os.Mkdir(location, 0o777)
	made := err == nil
	if !made && !errors.Is(err, fs.ErrExist) {
		return err
	}
	unlock, err := store.Lock(location)
	if err != nil {
		return err
	}
	store.SweepFolder(location) // the release of a killed run may never be named again
	s.leave = func() {
		if made {
			os.Remove(location) // only if it is still empty
		}
		unlock()
	}
	return nil
}

// replaceable returns an error unless a folder is empty, or may be overwritten and holds only what its manifest lists.
func replaceable(ctx context.Context, folder string, overwrite bool) error {
	m, err := readManifest(ctx, folder)
	if err != nil {
		return err
	}
	var listed map[string]bool
	if m != nil {
		if len(m.Releases) > 0 {
			return errHasReleases
		}
		listed = m.paths()
		listed[ManifestName] = true
	}
	err = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !listed[path] {
			return fmt.Errorf("it holds %q, which no manifest of geoparq lists; "+
				"keep other files, also those of --html and Options.Rejects, outside the folder", path)
		}
		return err
	})
	if err == nil && m != nil && !overwrite {
		return store.ErrExists
	}
	return err
}

func (s *localSite) create(_ context.Context, path string) (store.Pending, error) {
	return s.folder.Create(path)
}

func (s *localSite) commit(_ context.Context, manifest []byte) error {
	pending, err := s.folder.Create(ManifestName)
	if err != nil {
		return err
	}
	if err := store.Fill(pending, manifest); err != nil {
		return err
	}
	if err := s.folder.Commit(); err != nil {
		return err
	}
	s.unnamed = s.options.Release != ""
	return nil
}

func (s *localSite) swapManifest(ctx context.Context, old, manifest []byte) error {
	if err := swapManifest(ctx, s.location, old, manifest, s.options.Note); err != nil {
		return err
	}
	s.unnamed = false
	return nil
}

func (s *localSite) close() error {
	defer s.leave()
	s.folder.Abort()
	if !s.unnamed {
		return nil
	}
	ctx := context.Background()
	if err := checkRelease(ctx, s.location, s.options.Release); err != nil { // without locks, it may be another run's
		return err
	}
	return removeRelease(ctx, s.location, s.options.Release)
}

// removeLocal follows no link out of the folder, and also removes the folders that it empties.
func removeLocal(folder string, paths []string) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, p := range paths {
		if err := unlessMissing(root.Remove(p)); err != nil {
			return err
		}
		for p = path.Dir(p); p != "."; p = path.Dir(p) {
			if info, err := root.Lstat(p); err == nil && (!info.IsDir() || root.Remove(p) != nil) {
				break
			}
		}
	}
	return nil
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
