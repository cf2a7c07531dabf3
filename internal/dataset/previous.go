package dataset

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/geoparq/geoparq/internal/store"
)

// Previous returns the latest release's own manifest, or that of the release that is being repeated.
// It is nil if there is none.
func (d *Draft) Previous() *Manifest { return d.previous }

// readPrevious finds out whether the release is new, and what it is to be compared with.
func (d *Draft) readPrevious(ctx context.Context) (err error) {
	if d.top, err = readManifest(ctx, d.location); d.top == nil {
		return err
	}
	name := d.options.Release
	if d.repeated = slices.Contains(d.top.Releases, name); !d.repeated {
		if err := d.top.admits(name); err != nil {
			return err
		}
		name = d.top.Latest()
	}
	text, err := readFile(ctx, store.Join(d.location, name+"/"+ManifestName))
	if err == nil {
		d.previous, err = decode(text)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err != nil && d.repeated {
		return errRepeatDiffers(name, fmt.Sprintf("its manifest cannot be read (%v)", err))
	} else if err != nil { // a damaged release must not keep a whole one from taking its place
		d.previous = d.top.ofLatest()
	}
	d.previous.folder = store.Join(d.location, name)
	d.twins.list(d.previous)
	return nil
}

// ofLatest returns what a top manifest tells of its latest release, which is all but the plan.
func (m *Manifest) ofLatest() *Manifest {
	own := &Manifest{Collection: m.Collection}
	for _, f := range m.Files {
		f.Path = strings.TrimPrefix(f.Path, m.Latest()+"/")
		own.Files = append(own.Files, f)
	}
	return own
}

func errRepeatDiffers(release, cause string) error {
	return fmt.Errorf("it has a release %s, and a release is never replaced: %s; "+
		"choose another name with Options.Release", release, cause)
}

func noteRepeated(release string) string {
	return fmt.Sprintf("release %s is published already, with the same files, so nothing was written", release)
}

// placedContent tells files with the same bytes in the same partition. A cluster gives them other names.
type placedContent struct {
	content
	folder string
}

// compareRepeated returns an error unless the release that is being repeated has a file.
func (d *Draft) compareRepeated(f File) error {
	if d.unmatched == nil {
		d.unmatched = map[placedContent]int{}
		for _, old := range d.previous.Files {
			d.unmatched[placedContent{contentOf(old), path.Dir(old.Path)}]++
		}
	}
	if own := (placedContent{contentOf(f), path.Dir(f.Path)}); d.unmatched[own] > 0 {
		d.unmatched[own]--
		return nil
	}
	return d.differ(fmt.Sprintf("this run's %s is not among its files", f.Path))
}

// differ returns the error for a repeat with other files, unless it only finishes the work of a stopped run.
func (d *Draft) differ(how string) error {
	d.differs = true
	if d.catalog != nil && d.catalog.resumed {
		return nil
	}
	return errRepeatDiffers(d.options.Release, how+", so the rows, the options or the version of geoparq differ")
}

// CheckRepeat returns the error that [Draft.Stage] would for a release that is published with other files.
func (d *Draft) CheckRepeat(ctx context.Context) error {
	if !d.repeated {
		return nil
	}
	return d.confirmRepeat(ctx)
}

// confirmRepeat returns an error unless the release has no more files than were compared, and they are all there.
func (d *Draft) confirmRepeat(ctx context.Context) error {
	release := d.options.Release
	if len(d.files) != len(d.previous.Files) {
		counts := fmt.Sprintf("it has %d files and this run %d", len(d.previous.Files), len(d.files))
		if err := d.differ(counts); err != nil {
			return err
		}
	}
	entries, err := list(ctx, store.Join(d.location, release+"/"+dataFolder))
	if err != nil {
		return err
	}
	sizes := make(map[string]int64, len(entries))
	for _, e := range entries {
		sizes[dataFolder+"/"+e.Path] = e.Size
	}
	for _, f := range d.previous.Files {
		if size, found := sizes[f.Path]; !found || size != f.Size {
			return errRepeatDiffers(release, fmt.Sprintf("its file %s has since been removed or changed", f.Path))
		}
	}
	return nil
}
