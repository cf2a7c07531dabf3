package dataset

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/geoparq/geoparq/internal/store"
)

// Commission is plain data with which other machines write files for a draft, and scratch files beside it.
//
// A file may be written twice, also at the same time, as long as that is with the same bytes. In a bucket the later
// replaces the earlier. In a folder each has a scratch name of its own, until [Draft.Accept] takes one.
type Commission struct {
	// Scratch is the start of the location of every scratch file. They are removed with the draft.
	Scratch string
	// Rehearses says that the release has been published, so that its files are only compared.
	Rehearses bool

	// The rest is for a bucket. Journal is the run's own folder, and Folder that of the dataset or release.
	Journal, Folder string
	// A note has a name that starts with NotePrefix, and holds a path below NoteFolder.
	NotePrefix, NoteFolder string
	// Twins are the files of the previous release, with their locations for paths.
	Twins []File
}

// Commission lets other machines write the draft's files.
func (d *Draft) Commission(ctx context.Context) (Commission, error) {
	c, err := d.site.commission(ctx)
	if c.Rehearses = d.repeated; c.Journal != "" && !d.repeated {
		for content, location := range d.twins.locations {
			c.Twins = append(c.Twins, File{Path: location, Size: content.size, SHA256: content.sha256})
		}
	}
	return c, err
}

// CreateScratch starts a scratch file under a new name.
func (c *Commission) CreateScratch(
	ctx context.Context, o store.CreateOptions,
) (_ store.Reusable, location string, err error) {
	location = c.Scratch + rand.Text()
	o.Overwrite = true // spares a request, since the name is new
	file, err := store.CreateShared(ctx, location, store.UploadOptions{CreateOptions: o, Guard: c.guard(ctx)})
	if errors.Is(err, fs.ErrNotExist) && c.Journal == "" {
		err = fmt.Errorf("%w; a local output must be on a file system that every executor has at the same path", err)
	}
	return file, location, err
}

var errRunEnded = errors.New("the run that asked for it has ended")

// guard keeps an attempt that has outlived its run from leaving anything behind.
func (c *Commission) guard(ctx context.Context) func() error {
	return func() error {
		for _, name := range []string{leaseName, permitName} {
			if _, err := readFile(ctx, store.Join(c.Journal, name)); errors.Is(err, fs.ErrNotExist) {
				return errRunEnded
			} else if err != nil {
				return err
			}
		}
		return nil
	}
}

// Begin returns a draft that only takes files. Its [Draft.Delivery] goes back to the one that gave the commission.
func (c Commission) Begin(o store.CreateOptions) *Draft {
	d := newDraft("", Options{CreateOptions: o, Note: o.Note})
	d.contractor = &contractor{Commission: c, options: o, scratchNames: map[string]string{}}
	d.twins.list(&Manifest{})
	for _, f := range c.Twins {
		d.twins.locations[contentOf(f)] = f.Path
	}
	return d
}

// contractor makes the files of a commission.
type contractor struct {
	Commission
	options      store.CreateOptions
	scratchNames map[string]string
}

func (c *contractor) create(ctx context.Context, name string, hold bool) (store.Reusable, error) {
	switch {
	case c.Rehearses:
		return store.Rehearse(c.options), nil
	case c.Journal == "":
		file, location, err := c.CreateScratch(ctx, c.options)
		c.scratchNames[name] = location
		return file, err
	}
	guard := c.guard(ctx)
	if err := guard(); err != nil {
		return nil, err
	}
	noteName := fmt.Sprintf("%s%.16x", c.NotePrefix, sha256.Sum256([]byte(path.Join(c.NoteFolder, name))))
	if err := putFile(ctx, store.Join(c.Journal, noteName), []byte(path.Join(c.NoteFolder, name))); err != nil {
		return nil, err
	}
	o := store.UploadOptions{CreateOptions: c.options, Hold: hold, Guard: guard}
	o.Overwrite = true
	return store.CreateUpload(ctx, store.Join(c.Folder, name), o)
}

// Delivery is plain data that tells of the files of a commission.
type Delivery struct {
	Files []File
	// ScratchNames holds, by path, where the files of a local dataset are for now.
	ScratchNames map[string]string
	Transfers    Transfers
}

// Delivery returns the files that have been committed.
func (d *Draft) Delivery() Delivery {
	delivery := Delivery{ScratchNames: d.contractor.scratchNames, Transfers: d.transfers}
	for _, f := range d.files {
		delivery.Files = append(delivery.Files, f)
	}
	return delivery
}

// Accept makes files that were commissioned the draft's own.
func (d *Draft) Accept(delivery Delivery) error {
	for _, f := range delivery.Files {
		d.files[f.Path] = f
		if d.repeated {
			d.transfers.FilesReused++
			if err := d.compareRepeated(f); err != nil {
				return err
			}
		} else if err := d.site.accept(d, f, delivery.ScratchNames[f.Path]); err != nil {
			return err
		}
	}
	if !d.repeated && len(delivery.ScratchNames) == 0 {
		d.transfers.FilesReused += delivery.Transfers.FilesReused
		d.transfers.BytesUploaded += delivery.Transfers.BytesUploaded
	}
	return nil
}

func (s *localSite) commission(context.Context) (c Commission, err error) {
	// As a draft of the same folder, it is swept up by the next run if this one is killed.
	anyMayGo := func(string) error { return nil }
	if s.scratch, err = store.CreateFolder(store.Join(s.location, s.options.Release), anyMayGo, nil); err != nil {
		return c, err
	}
	return Commission{Scratch: store.Join(s.scratch.Name(), scratchPrefix)}, nil
}

func (s *localSite) accept(d *Draft, f File, scratchName string) error {
	twin := &store.Twin{Location: d.twins.find(f)}
	offered := twin
	if twin.Location == "" {
		offered = nil
	}
	if err := s.folder.Adopt(scratchName, f.Path, offered); err != nil {
		return err
	}
	d.count(f, twin)
	return nil
}

func (s *localSite) removeScratch() {
	if s.scratch != nil {
		s.scratch.Abort()
		s.scratch = nil
	}
}

func (s *remoteSite) commission(context.Context) (Commission, error) {
	j := s.journal
	j.isShared, s.sizes = true, map[string]int64{}
	return Commission{
		Scratch:    j.locationOf(scratchPrefix),
		Journal:    j.locationOf(""),
		Folder:     s.folder(),
		NotePrefix: j.notePrefix,
		NoteFolder: path.Join(s.table, s.options.Release),
	}, putFile(j.ctx, j.locationOf(permitName), []byte(j.run))
}

func (s *remoteSite) accept(_ *Draft, f File, _ string) error {
	s.files = append(s.files, f.Path)
	s.sizes[f.Path] = f.Size
	return nil
}

// recall ends the commissions of a run. It takes over what they have announced, and returns what they have left.
func (j *journal) recall() (objects []string, err error) {
	if !j.isShared {
		return nil, nil
	}
	if err := store.Remove(j.ctx, j.locationOf(permitName)); err != nil {
		return nil, err
	}
	all, err := listJournals(j.ctx, j.location)
	for _, object := range all {
		if name := path.Base(object); object == j.path(name) && name != leaseName && name != pulseName {
			objects = append(objects, object)
		}
	}
	if err != nil {
		return nil, err
	}
	isValid := func(file string) bool { return isDraftPath(file) || isTablePath(file) }
	j.files, err = readNotes(j.ctx, j.location, objects, j.notePrefix, isValid)
	return objects, err
}
