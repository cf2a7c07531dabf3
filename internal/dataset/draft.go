package dataset

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"time"

	"github.com/geoparq/geoparq/internal/store"
)

// Options say where below its location a dataset goes.
// The zero value writes it to the location itself, if that is empty.
type Options struct {
	// Release names a new folder below the location.
	Release string
	// Keep is how many releases remain, with the new one. 0 keeps all.
	Keep int
	// Note is told of trouble after the commit, which is no error since readers have the new dataset. It may be nil.
	Note func(string)
	store.CreateOptions
}

// Check returns an error for options that make no sense.
func (o Options) Check() error {
	switch {
	case o.Release != "" && (!isReleaseName(o.Release) || isAddressName(o.Release)):
		return fmt.Errorf("Options.Release %q: a name is up to 100 letters and digits, with . _ or - between them, "+
			"and is not data, %s, %s or %s", o.Release, ManifestName, vrtName, readmeName)
	case o.Keep < 0:
		return errors.New("Options.Keep cannot be negative")
	case o.Keep > 0 && o.Release == "":
		return errors.New("Options.Keep counts releases, so it needs Options.Release")
	}
	return nil
}

// site is where a draft's files go. Paths are below the folder of the dataset or release.
type site interface {
	fileMaker
	// tidy removes what killed runs have left.
	tidy(ctx context.Context) error
	// prepare makes room for files, or returns an error if the place is taken.
	prepare(ctx context.Context) error
	// commission makes a place for what other machines write, and accept takes in one of their files.
	commission(ctx context.Context) (Commission, error)
	accept(d *Draft, f File, scratchName string) error
	// stage adds the manifest to the files. A release is then whole, in its place.
	stage(ctx context.Context, manifest []byte) error
	// reveal makes a staged dataset without releases the one at the location.
	reveal(ctx context.Context) error
	// swapManifest replaces the manifest at the location itself, if that still holds old, or is absent and old is nil.
	swapManifest(ctx context.Context, old, manifest []byte) error
	// close lets other runs in, and removes whatever was not published. Its error tells what it has left.
	close() error
}

type fileMaker interface {
	// create starts a file. One that is held is not uploaded before its commit.
	create(ctx context.Context, path string, hold bool) (store.Reusable, error)
}

// Draft is a dataset being written. It is not for concurrent use, except that one file may be committed and described
// while the next is created and written.
type Draft struct {
	location string
	options  Options
	site     site
	catalog  *Catalog // nil if it stands alone
	// contractor stands in for the site, in a draft that was begun on a commission.
	contractor *contractor

	previous *Manifest
	twins    twins
	// repeated is set if the release has been published, and differs if that was with other files.
	repeated, differs bool
	unmatched         map[placedContent]int // counts the files of that release, once they are asked for

	files     map[string]File
	transfers Transfers
	staged    *Manifest // its own
	top       *Manifest // above the releases, as it was last read or written
	mayRetire bool
	closed    bool
}

func newDraft(location string, o Options) *Draft {
	if o.Note == nil {
		o.Note = func(string) {}
	}
	return &Draft{location: location, options: o, files: map[string]File{}}
}

// Begin starts a dataset. It fails at once if the location may not be written.
func Begin(ctx context.Context, location string, o Options) (_ *Draft, err error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	d := newDraft(location, o)
	if store.IsRemote(location) {
		d.site, err = beginRemote(ctx, location, d.options)
	} else {
		d.site, err = beginLocal(location, d.options, nil)
	}
	if err != nil {
		return nil, err
	}
	if err = checkOutsideCatalog(ctx, location); err == nil {
		err = d.prepare(ctx)
	}
	if err != nil {
		d.Abort()
		return nil, err
	}
	return d, nil
}

func (d *Draft) prepare(ctx context.Context) error {
	if err := d.site.tidy(ctx); err != nil {
		return err
	}
	if d.options.Release != "" {
		if err := d.readPrevious(ctx); err != nil || d.repeated {
			return err
		}
	}
	return d.site.prepare(ctx)
}

// Publish is Stage, Switch and Retire, and returns the URL.
// After an error other than [store.ErrUncertain], readers have what they had before.
func (d *Draft) Publish(ctx context.Context, c Collection) (url string, err error) {
	defer d.Abort()
	if err := d.Stage(ctx, c); err != nil {
		return "", err
	}
	if err := d.Switch(ctx); err != nil {
		return "", err
	}
	if d.repeated {
		d.options.Note(noteRepeated(d.options.Release))
	}
	d.Retire(ctx)
	if err := d.close(); err != nil {
		d.notef("the dataset is published, but its journal in %s/ could not be removed: %v", journalFolder, err)
	}
	return d.URL(), nil
}

// Stage completes the dataset with its manifest. Readers of the location still find what they did before.
func (d *Draft) Stage(ctx context.Context, c Collection) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	if d.repeated {
		if err := d.confirmRepeat(ctx); err != nil {
			return err
		}
		d.staged = d.previous
		return nil
	}
	// A write that is cut short may or may not have happened, so from here on nothing is.
	ctx = context.WithoutCancel(ctx)
	m := &Manifest{Collection: c, id: d.name()}
	for _, f := range d.files {
		m.Files = append(m.Files, f)
	}
	if d.options.Release != "" {
		m.id += "-" + d.options.Release
	} else {
		m.Plan = nil
	}
	text, err := m.encode()
	if err != nil {
		return err
	}
	if err := d.site.stage(ctx, text); err != nil {
		return err
	}
	d.staged = m
	return nil
}

// Switch makes the staged dataset the one that readers of the location find. A repeated release moves nothing.
func (d *Draft) Switch(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	if d.options.Release == "" {
		return d.site.reveal(ctx)
	}
	if !d.repeated {
		if err := d.switchTo(ctx, d.staged); err != nil {
			return err
		}
	}
	d.mayRetire = d.updateAddress(ctx) // which the run that is being repeated may not have reached
	return nil
}

// InCatalog reports whether the draft is a table of a catalogue, which publishes it.
func (d *Draft) InCatalog() bool { return d.catalog != nil }

// URL returns the glob by which to query the draft's files, once they are published.
func (d *Draft) URL() string {
	return store.Display(store.Join(d.location, path.Join(d.options.Release, dataFolder))) + dataGlob
}

func (d *Draft) notef(format string, args ...any) { d.options.Note(fmt.Sprintf(format, args...)) }

func (d *Draft) name() string { return nameOf(d.location) }

// nameOf returns the last part of a location.
func nameOf(location string) string {
	name := store.Display(location)
	if !store.IsRemote(location) {
		name, _ = filepath.Abs(location)
	}
	return path.Base(filepath.ToSlash(name))
}

// Abort discards the draft, even if its context has ended.
// It does nothing after Publish, or to a staged table of a catalogue, which shares the catalogue's fate.
func (d *Draft) Abort() {
	if d.catalog == nil || d.staged == nil {
		_ = d.close() // the next run removes what is left
	}
}

func (d *Draft) close() error {
	if d.closed || d.contractor != nil {
		return nil
	}
	d.closed = true
	return d.site.close()
}

// writeTimeout bounds the write of a manifest or a note in the journal.
const writeTimeout = 5 * time.Minute

// putFile writes a small file whole.
func putFile(ctx context.Context, location string, text []byte) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	return store.WithoutDoubt(store.Put(ctx, location, text, store.CreateOptions{Overwrite: true}))
}

// swapFile writes a small file in a folder, if that still holds old, or is absent and old is nil.
func swapFile(ctx context.Context, folder, name string, old, text []byte, note func(string)) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	if err := store.Swap(ctx, store.Join(folder, name), old, text, note); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
