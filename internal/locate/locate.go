// Package locate finds the files of an input in folders, archives and pipes, and opens them.
// It knows no format's records.
package locate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/geoparq/geoparq/internal/dataset"
	"github.com/geoparq/geoparq/internal/store"
	"github.com/geoparq/geoparq/internal/suggest"
)

// Kind describes the files of an input format, and how to recognise them.
type Kind struct {
	Name string
	// Extensions mark a file as being of this format.
	Extensions []string
	// Siblings are the extensions of the files beside it that are read with it.
	Siblings []string
	// Recognise tells the format from the head of a file with another extension.
	Recognise func(head []byte) bool
	// Dataset says that a folder of such files is one table, not one layer for each file.
	Dataset bool
	// Layers lists those in a file. It is nil unless one file can hold several.
	Layers func(ctx context.Context, file *File, tempDir string) (Layers, error)
	// Plain says that such files often lie beside spatial data without being any.
	Plain bool
	// ReadFirst is the end of such a file with which its reader begins.
	ReadFirst store.End
}

// Layers names what one file holds.
type Layers struct {
	// Spatial tables have a geometry, and Plain ones have none.
	Spatial, Plain []string
	// Unread is what is no table, such as tiles.
	Unread []string
}

// Input is a file, with the format in which to read it.
type Input struct {
	File *File
	Kind *Kind
	// Layer is what is left of Locator.Layer for the format itself to pick.
	Layer string
	// OneOfSeveral says that other inputs are other layers of the same file.
	OneOfSeveral bool
}

// Name returns the input as messages show it.
func (in Input) Name() string {
	if in.OneOfSeveral {
		return in.File.Name + ":" + suggest.Line(in.Layer)
	}
	return in.File.Name
}

// Locator finds the inputs at a location.
type Locator struct {
	// Kinds are tried in order.
	Kinds []Kind
	// Layer picks one of several in a folder, an archive or a file.
	Layer string
	// All takes every layer, or with Layer every one of that name, where there would be one to pick.
	All bool
	// Apart, with All, takes the layers for tables of their own, and so takes those without a geometry too.
	Apart bool
	// Encoding is the character set of the names in a zip that declares none.
	Encoding string
	TempDir  string
	// Threads is how many cores may inflate a file; 0 is all.
	Threads int
	// Folders remembers what lies beside the files. It may be nil.
	Folders *Folders
	// Exclude is a folder that is no part of any folder around it.
	Exclude string
	// Unreadable, if set with All, takes each file of a folder or archive that cannot be opened, and the rest go on.
	Unreadable func(file *File, err error)
	// Note, if set, is told of what was passed over.
	Note func(text string)
}

// Locate opens any folder, archive or compression at a location, and returns the inputs in it.
// The location "-" is standard input. The files can be read until ctx ends.
func (l Locator) Locate(ctx context.Context, location string) ([]Input, error) {
	if location == "-" {
		return l.Unpack(ctx, "standard input", os.Stdin)
	}
	file, err := l.fileAt(ctx, location)
	if err != nil {
		return nil, err
	}
	folder := file == nil
	if l.Apart && folder {
		if inputs, err := l.catalogInputs(ctx, location); inputs != nil || err != nil {
			return inputs, err
		}
	}
	d, err := dataset.Find(ctx, location, folder)
	var files []*File
	switch {
	case err != nil:
	case d != nil && l.Layer != "":
		err = errors.New("Options.Input.Layer: it has no layers to pick from")
	case d != nil:
		files, err = l.datasetFiles(ctx, d)
	case folder:
		files, err = l.folderFiles(ctx, location)
	default:
		return l.unwrap(ctx, file, l.Layer, 0)
	}
	if err != nil {
		return nil, err
	}
	return l.choose(ctx, files, l.Layer, 0)
}

// Unpack is [Locator.Locate] for a stream, which it does not close.
func (l Locator) Unpack(ctx context.Context, name string, stream io.Reader) ([]Input, error) {
	open := func(context.Context) (io.ReadCloser, error) { return io.NopCloser(stream), nil }
	file := pipedFile(suggest.Line(name), open)
	return l.unwrap(ctx, file, l.Layer, 0)
}

func (l Locator) note(format string, args ...any) {
	if l.Note != nil {
		l.Note(fmt.Sprintf(format, args...))
	}
}

const maxWrapping = 4

var wrappers = []struct {
	magic      string
	extensions []string
}{
	{"PK\x03\x04", []string{".zip", ".shz"}},
	{"\x1f\x8b", []string{".gz", ".gzip"}},
	{"\x28\xb5\x2f\xfd", []string{".zst", ".zstd"}},
}

func (l Locator) unwrap(ctx context.Context, file *File, layer string, depth int) ([]Input, error) {
	if depth > maxWrapping {
		return nil, errors.New("it is packed too many times over; unpack it first")
	}
	format := l.byExtension(file.extension)
	var head []byte
	// Web services hand out TopoJSON and Esri JSON as .geojson.
	if format == nil || format.Plain || file.extension == ".geojson" {
		var err error
		if head, err = file.Head(ctx); err != nil {
			return nil, err
		}
	}
	switch {
	case bytes.HasPrefix(head, []byte(wrappers[0].magic)):
		zipped := newArchive(ctx, file, l.TempDir)
		defer zipped.hold()()
		files, err := zipped.members(l.Encoding)
		if err != nil {
			return nil, err
		}
		if err := refuseDocument(file, head, files); err != nil {
			return nil, err
		}
		return l.choose(ctx, files, layer, depth+1)
	case bytes.HasPrefix(head, []byte(wrappers[1].magic)):
		return l.unwrap(ctx, l.decompressed(file, false), layer, depth+1)
	case bytes.HasPrefix(head, []byte(wrappers[2].magic)):
		return l.unwrap(ctx, l.decompressed(file, true), layer, depth+1)
	}
	if foreign := foreignFile(file, head); foreign != nil {
		return nil, foreign.refusal(file)
	}
	for i := 0; format == nil && i < len(l.Kinds); i++ {
		if l.Kinds[i].Recognise(head) {
			format = &l.Kinds[i]
		}
	}
	if format == nil {
		return nil, errors.New("it is in none of the formats that geoparq reads: " + l.formatNames())
	}
	isItself := strings.EqualFold(norm.NFC.String(layer), norm.NFC.String(layerName(file.Name)))
	if layer != "" && format.Layers == nil && !isItself && norm.NFC.String(layer) != norm.NFC.String(file.Path) {
		return nil, errors.New("Options.Input.Layer: it has no layers to pick from")
	}
	if l.Apart && format.Layers != nil {
		return l.tablesOf(ctx, file, format)
	}
	if l.All && layer == "" && format.Layers != nil && !file.once {
		return l.layersOf(ctx, file, format)
	}
	return []Input{{File: file, Kind: format, Layer: layer}}, nil
}

func (l Locator) byExtension(extension string) *Kind {
	for i, f := range l.Kinds {
		if slices.Contains(f.Extensions, extension) {
			return &l.Kinds[i]
		}
	}
	return nil
}

func (l Locator) formatNames() string {
	var names []string
	for _, f := range l.Kinds {
		names = append(names, f.Name)
	}
	return strings.Join(names, ", ")
}
