package convert

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/format/postgis"
	"github.com/geoparq/geoparq/internal/locate"
	"github.com/geoparq/geoparq/internal/parallel"
	"github.com/geoparq/geoparq/internal/shape"
	"github.com/geoparq/geoparq/internal/store"
	"github.com/geoparq/geoparq/internal/suggest"
)

// located is what one location holds.
type located struct {
	files []locate.Input
	notes []string
	err   error
}

func (j *job) newLocator() locate.Locator {
	isApart := j.catalog != nil || j.unlisted != nil
	locator := locate.Locator{
		Layer:    j.Input.Layer,
		All:      j.Input.Merge || isApart,
		Apart:    isApart,
		Encoding: j.Input.Encoding,
		TempDir:  j.TempDir,
		Threads:  j.Threads,
		Folders:  new(locate.Folders),
	}
	for _, f := range formats() {
		locator.Kinds = append(locator.Kinds, f.Kind)
	}
	if j.unlisted != nil {
		locator.Unreadable = j.unlisted.add
	}
	if j.isDataset() {
		locator.Exclude = j.destination
	}
	return locator
}

// locateAll returns the inputs at the locations, in order. It leaves none of them open.
func (j *job) locateAll(ctx context.Context, locations []string) (inputs []shape.Input, err error) {
	files, err := j.locateEach(ctx, locations)
	if err != nil {
		return nil, err
	}
	for i, location := range locations {
		if postgis.IsLocation(location) {
			input, err := j.databaseInput(location)
			if err != nil {
				return nil, err
			}
			inputs = append(inputs, input)
		}
		inputs = append(inputs, fileInputs(files[i])...)
	}
	return inputs, nil
}

// locateEach returns the files at each location. A database has none.
func (j *job) locateEach(ctx context.Context, locations []string) (files [][]locate.Input, err error) {
	if j.PostGIS != (postgis.Options{}) && !slices.ContainsFunc(locations, postgis.IsLocation) {
		return nil, errors.New("Options.PostGIS.Table, Options.PostGIS.Query and the like " +
			"are for a postgresql:// input")
	}
	locator, all := j.newLocator(), make([]located, len(locations))
	_ = parallel.For(2*j.Threads, len(locations), func(i int) error {
		all[i] = j.locateOne(ctx, locator, locations[i], len(locations) == 1)
		return all[i].err // which is found again below, in order
	})
	seen := map[string]bool{}
	for i, found := range all {
		name := suggest.Line(store.Display(locations[i]))
		if found.err != nil {
			return nil, fmt.Errorf("%s: %w", name, found.err)
		}
		if len(locations) > 1 && repeats(found.files, seen) {
			found.notes = append(found.notes, "it repeats an earlier input, whose rows are therefore written twice")
		}
		for _, note := range found.notes {
			j.note("%s: %s", name, note)
		}
		files = append(files, found.files)
	}
	return files, nil
}

func (j *job) locateOne(ctx context.Context, locator locate.Locator, location string, alone bool) (found located) {
	if postgis.IsLocation(location) {
		return found
	}
	locator.Note = func(text string) { found.notes = append(found.notes, text) }
	found.files, found.err = locator.Locate(ctx, location)
	if pathErr, ok := errors.AsType[*fs.PathError](found.err); ok && pathErr.Path == location {
		found.err = pathErr.Err
	}
	if found.err == nil && j.destination != "" {
		found.err = j.checkNotOutput(found.files, alone)
	}
	return found
}

// repeats reports whether any of the files has been seen, and adds them to those that have.
func repeats(files []locate.Input, seen map[string]bool) (found bool) {
	var origins []string
	for _, in := range files {
		if origin := in.File.Origin(); origin != "" {
			origins = append(origins, store.Canonical(origin))
		}
	}
	found = slices.ContainsFunc(origins, func(origin string) bool { return seen[origin] })
	for _, origin := range origins {
		seen[origin] = true
	}
	return found
}

func (j *job) databaseInput(location string) (shape.Input, error) {
	database, err := postgis.Locate(location)
	if err != nil {
		return shape.Input{}, err
	}
	j.readsDatabase = true
	options := j.databaseOptions()
	read := func(ctx context.Context, feed *decode.Feed) error { return database.Read(ctx, options, feed) }
	return shape.Input{Name: database.Name, Read: read}, nil
}

// databaseOptions leaves a transformation to the server, if that can do it.
func (j *job) databaseOptions() postgis.Options {
	options := j.PostGIS
	if to := j.Input.ToCRS; to != nil && options.ToCRS == "" && len(j.Input.Grids) == 0 {
		if authority, code := to.ID(); to.IsLonLat() {
			options.ToCRS = "EPSG:4326"
		} else if code != "" {
			options.ToCRS = authority + ":" + code
		}
	}
	return options
}

var knownFormats = formats()

func fileInputs(files []locate.Input) []shape.Input {
	inputs := make([]shape.Input, len(files))
	for i, in := range files {
		known := slices.IndexFunc(knownFormats, func(f decode.Format) bool { return f.Name == in.Kind.Name })
		inputs[i] = shape.FileInput(in, &knownFormats[known])
	}
	return inputs
}
