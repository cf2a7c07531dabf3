package locate

import (
	"context"
	"fmt"
	"slices"
)

// foreignFormat is one that geoparq leaves to GDAL.
type foreignFormat struct {
	name       string
	extensions []string // the first is the usual one
	// recognise, if set, tells the format from the head of a file, as UTF-8.
	recognise func(head []byte) bool
	// member, if set, is a file that marks a zip as being of this format.
	member string
	// oftenMisnamed says that other content goes by these extensions, as CSV does by .xls.
	oftenMisnamed bool
	// needsExtension says that GDAL does not know it by its content.
	needsExtension bool
	// sheetDriver is GDAL's name for a spreadsheet format.
	sheetDriver string
	// arguments are what ogr2ogr needs for it.
	arguments string
}

// spareFID keeps GeoPackage's row number from clashing with a column called fid. Formats that
// have row numbers of their own go without it, since ogr2ogr then keeps those.
const spareFID = "-lco FID=ogc_fid"

const geodatabaseExtension = ".gdb"

var foreignFormats = []foreignFormat{
	{name: "KML", extensions: []string{".kml"}, recognise: hasRoot("kml"), arguments: spareFID},
	{name: "KMZ", extensions: []string{".kmz"}, arguments: spareFID},
	{name: "GPX", extensions: []string{".gpx"}, recognise: hasRoot("gpx"), arguments: spareFID},
	{name: "OpenStreetMap data", extensions: []string{".osm"}, recognise: isOpenStreetMap},
	{name: "GML", extensions: []string{".gml"}, recognise: isGML, arguments: spareFID + " -oo WRITE_GFS=NO"},
	{name: "TopoJSON", extensions: []string{".topojson"}, recognise: isTopoJSON, arguments: spareFID},
	{name: "Esri JSON", extensions: []string{".esrijson"}, recognise: isEsriJSON},
	{name: "DXF", extensions: []string{".dxf"}, recognise: dxfStart.Match},
	{name: "MicroStation DGN", extensions: []string{".dgn"}},
	{name: "an Esri file geodatabase", extensions: []string{geodatabaseExtension, ".gdbtable"}, needsExtension: true},
	{
		name:           "MapInfo MIF",
		extensions:     []string{".mif"},
		recognise:      mifStart.Match,
		needsExtension: true,
		arguments:      spareFID,
	},
	{
		name:           "MapInfo TAB",
		extensions:     []string{".tab"},
		recognise:      tabStart.Match,
		oftenMisnamed:  true,
		needsExtension: true,
		arguments:      spareFID,
	},
	{
		name:          "SpatiaLite or plain SQLite",
		extensions:    []string{".sqlite", ".db", ".spatialite"},
		recognise:     isOtherSQLite,
		oftenMisnamed: true,
	},
	{
		name:           "an Excel workbook",
		extensions:     []string{".xlsx", ".xlsm"},
		member:         "xl/workbook.xml",
		oftenMisnamed:  true,
		needsExtension: true,
		sheetDriver:    "XLSX",
	},
	{
		name:           "an Excel 97 workbook, or another Office file of that time",
		extensions:     []string{".xls"},
		recognise:      isCompoundFile,
		oftenMisnamed:  true,
		needsExtension: true,
		sheetDriver:    "XLS",
	},
	{
		name:           "an OpenDocument spreadsheet",
		extensions:     []string{".ods"},
		recognise:      isOpenDocumentSheet,
		needsExtension: true,
		sheetDriver:    "ODS",
	},
}

func findForeign(matches func(foreignFormat) bool) *foreignFormat {
	if i := slices.IndexFunc(foreignFormats, matches); i >= 0 {
		return &foreignFormats[i]
	}
	return nil
}

func foreignByExtension(extension string) *foreignFormat {
	return findForeign(func(f foreignFormat) bool { return slices.Contains(f.extensions, extension) })
}

// foreignFile returns the format of a file that is not packed, or nil.
func foreignFile(file *File, head []byte) *foreignFormat {
	named := foreignByExtension(file.extension)
	if named != nil && named.recognise == nil && !named.oftenMisnamed {
		return named
	}
	text := asText(head)
	recognises := func(f foreignFormat) bool { return f.recognise != nil && f.recognise(text) }
	if found := findForeign(recognises); found != nil {
		return found
	}
	if named != nil && !named.oftenMisnamed {
		return named
	}
	return nil
}

// refuseDocument returns the refusal of a zip that is one document rather than a folder of files, or nil.
func refuseDocument(file *File, head []byte, members []*File) error {
	format := findForeign(func(f foreignFormat) bool {
		return f.member != "" && slices.ContainsFunc(members, func(m *File) bool { return m.Path == f.member })
	})
	if file.extension == ".kmz" || file.extension == ".ods" || isOpenDocumentSheet(head) {
		format = foreignFile(file, head)
	}
	if format == nil {
		return nil
	}
	// GDAL misses the fields of a KMZ's schema, but finds them when it is given the KML inside.
	documents := slices.DeleteFunc(slices.Clone(members), func(m *File) bool {
		return m.extension != ".kml" || isHidden(m.Path)
	})
	if file.extension == ".kmz" && len(documents) == 1 {
		return fmt.Errorf("it is KMZ, and its %w", foreignByExtension(".kml").refusal(documents[0]))
	}
	return format.refusal(file)
}

// firstForeign returns the first of the files in a folder or archive that is in a foreign format, or nil.
func (l Locator) firstForeign(ctx context.Context, files []*File) (*File, *foreignFormat) {
	files = slices.DeleteFunc(slices.Clone(files), func(f *File) bool { return f.Size == 0 || isCompanion(f) })
	for _, f := range files {
		format := foreignByExtension(f.extension)
		if format != nil && (!format.oftenMisnamed || format.sheetDriver != "") {
			return f, format
		}
	}
	const mostOpened = 16 // in a bucket, each takes a request
	for _, f := range files[:min(len(files), mostOpened)] {
		if packedExtension(f) != f.extension {
			f = l.decompressed(f, slices.Contains(wrappers[2].extensions, f.extension))
		}
		head, _ := f.Head(ctx) // the input is refused in any case
		if format := foreignFile(f, head); format != nil {
			return f, format
		}
	}
	return nil, nil
}
