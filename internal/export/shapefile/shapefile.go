// Package shapefile writes a shapefile.
//
// A first pass over the rows finds the shape type, the fields and every total. So what the format cannot hold is
// refused before anything is written, and each file is then written from start to end, as a bucket needs.
package shapefile

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/export"
	"github.com/geoparq/geoparq/internal/stream"
)

// maxFileSize is where the signed 32-bit offsets of many readers end.
const maxFileSize = math.MaxInt32

// otherFormat is the remedy for whatever a shapefile cannot hold.
const otherFormat = "write a GeoPackage (.gpkg)"

// Format describes shapefiles.
func Format() export.Format {
	return export.Format{
		Name:       "shp",
		Extensions: []string{".shp"},
		Previews:   true,
		Create:     create,
	}
}

type writer struct {
	files *fileSet
	tell  func(string) // or nil

	schema geo.Schema
	shapes shapeLayout
	table  tableLayout
	notes  []string // told once the files are in place
	rows   int64    // written so far
}

func create(ctx context.Context, to export.Target) (export.Writer, error) {
	files, err := createFileSet(ctx, to.Location, to.CreateOptions)
	if err != nil {
		return nil, err
	}
	return &writer{files: files, tell: to.Note}, nil
}

func (w *writer) note(format string, args ...any) {
	w.notes = append(w.notes, fmt.Sprintf(format, args...))
}

func (w *writer) Begin(table stream.Table) (err error) {
	w.schema = table.Schema
	if err := checkNames(table.Schema); err != nil {
		return err
	}
	if err := w.writeCRS(table.Geometry()); err != nil {
		return err
	}
	found := newSurvey(table.Schema)
	if err := table.Preview(found.newWorker); err != nil {
		return err
	}
	if w.shapes, err = found.shapes.layOut(w.note); err != nil {
		return err
	}
	w.table = layOutTable(found.fields, found.shapes.rows, w.note)
	if err := checkSizes(w.shapes.fileSize, w.table.fileSize()); err != nil {
		return err
	}
	return errors.Join(
		w.files.cpg.write([]byte("UTF-8")),
		w.files.shp.write(w.shapes.header(w.shapes.fileSize)),
		w.files.shx.write(w.shapes.header(w.shapes.indexSize)),
		w.files.dbf.write(w.table.header()),
	)
}

func (w *writer) writeCRS(g *geo.Geometry) error {
	if g.Edges != "" {
		w.note("a shapefile cannot say that edges are %s, so readers will draw straight lines between the vertices",
			g.Edges)
	}
	if g.Epoch != 0 {
		w.note("a shapefile cannot hold the epoch of the coordinates, which is %g", g.Epoch)
	}
	if !g.CRS.Known() {
		w.note("there is no .prj file, since the CRS is unknown; assign one with Options.Input.CRS")
		return nil
	}
	text, err := g.CRS.ESRI()
	if err != nil {
		return fmt.Errorf("a .prj file cannot hold the CRS: %w; choose another with Options.Input.ToCRS, or %s",
			err, otherFormat)
	}
	return w.files.prj.write([]byte(text))
}

func checkSizes(shp, dbf int64) error {
	extension, size, remedy := ".shp", shp, "take fewer rows with Options.Input.BBox or Options.Input.Where"
	if shp <= maxFileSize {
		extension, size, remedy = ".dbf", dbf, remedy+" or fewer columns with Options.Input.Columns"
	}
	if size <= maxFileSize {
		return nil
	}
	return fmt.Errorf("the %s would take %s, and a shapefile's files must stay below 2 GiB; %s, or %s",
		extension, humanize.IBytes(uint64(size)), remedy, otherFormat)
}

func (w *writer) Commit() (int64, error) {
	if err := w.files.dbf.write([]byte{endOfTable}); err != nil {
		return 0, err
	}
	f := w.files
	if f.shp.size != w.shapes.fileSize || f.shx.size != w.shapes.indexSize || f.dbf.size != w.table.fileSize() {
		return 0, errors.New("the rows written do not match the headers of the files")
	}
	size, err := f.commit()
	if err == nil && w.tell != nil {
		for _, note := range w.notes {
			w.tell(note)
		}
	}
	return size, err
}

func (w *writer) Abort() { w.files.abort() }
