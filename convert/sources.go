package convert

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"

	"github.com/geoparq/geoparq/convert/source/features"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/format/csv"
	"github.com/geoparq/geoparq/internal/format/flatgeobuf"
	"github.com/geoparq/geoparq/internal/format/geojson"
	"github.com/geoparq/geoparq/internal/format/geopackage"
	"github.com/geoparq/geoparq/internal/format/parquet"
	"github.com/geoparq/geoparq/internal/format/postgis"
	"github.com/geoparq/geoparq/internal/format/shapefile"
	"github.com/geoparq/geoparq/internal/locate"
	"github.com/geoparq/geoparq/internal/store"
	"github.com/geoparq/geoparq/internal/suggest"
)

// formats lists the input formats, in the order in which they are tried on a file of unknown kind.
func formats() []decode.Format {
	return []decode.Format{
		shapefile.Format(),
		parquet.Format(),
		flatgeobuf.Format(),
		geojson.Format(),
		geopackage.Format(),
		csv.Format(),
	}
}

// Source is what a conversion reads: one or more inputs, which are merged.
type Source struct {
	locations []string
	open      func(context.Context, *job) ([]input, error)
}

type input struct {
	name string
	read func(context.Context, *decode.Feed) (geo.Schema, error)
}

// From reads files, folders or archives, standard input for "-", or a database for a postgresql:// URL.
// The columns of several inputs are matched by name.
func From(locations ...string) Source {
	return Source{locations, func(ctx context.Context, j *job) (inputs []input, err error) {
		options := &j.Options
		locator := locate.Locator{Layer: options.Input.Layer, TempDir: options.TempDir}
		readers := map[string]decode.Reader{}
		for _, f := range formats() {
			locator.Kinds = append(locator.Kinds, f.Kind)
			readers[f.Name] = f.Read
		}
		if options.PostGIS != (postgis.Options{}) && !slices.ContainsFunc(locations, postgis.IsLocation) {
			return nil, errors.New("--table, --where, --query, --to-crs and the like are for a postgresql:// input")
		}
		if j.isDataset() {
			locator.Exclude = j.destination
		}
		seen := map[string]bool{}
		for _, location := range locations {
			name := suggest.Line(store.Display(location))
			locator.Note = func(text string) { j.note("%s: %s", name, text) }
			if postgis.IsLocation(location) {
				database, err := postgis.Locate(location)
				if err != nil {
					return nil, err
				}
				inputs = append(inputs, input{database.Name, func(ctx context.Context, feed *decode.Feed) (geo.Schema, error) {
					return database.Read(ctx, options.PostGIS, feed)
				}})
				continue
			}
			found, err := locator.Locate(ctx, location)
			if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == location {
				err = pathErr.Err
			}
			if err == nil {
				err = j.checkNotOutput(found, len(locations) == 1)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			if slices.ContainsFunc(found, func(in locate.Input) bool { return seen[store.Canonical(in.File.Origin())] }) {
				j.note("%s: it repeats an earlier input, whose rows are therefore written twice", name)
			}
			for _, in := range found {
				seen[store.Canonical(in.File.Origin())] = in.File.Origin() != ""
				inputs = append(inputs, input{in.File.Name, func(ctx context.Context, feed *decode.Feed) (geo.Schema, error) {
					feed.Layer = in.Layer
					return readers[in.Kind.Name](ctx, in.File, feed)
				}})
			}
		}
		return inputs, nil
	}}
}

// FromFeatures reads the caller's own values. Each is encoded before the next is asked for, so its memory may be reused.
func FromFeatures[T any](layer features.Layer[T], values iter.Seq[T]) Source {
	return FromFeatureStream(layer, func(yield func(T, error) bool) {
		for v := range values {
			if !yield(v, nil) {
				return
			}
		}
	})
}

// FromFeatureStream is [FromFeatures] for values that can fail to arrive. An error ends the conversion.
func FromFeatureStream[T any](layer features.Layer[T], values iter.Seq2[T, error]) Source {
	return Source{open: func(context.Context, *job) ([]input, error) {
		return []input{{"features", func(ctx context.Context, feed *decode.Feed) (geo.Schema, error) {
			return layer.Read(ctx, values, feed)
		}}}, nil
	}}
}
