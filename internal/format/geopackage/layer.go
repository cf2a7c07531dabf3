package geopackage

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/internal/charsets"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/locate"
	"github.com/geoparq/geoparq/internal/suggest"
)

// layer is the table or view being read.
type layer struct {
	table    string
	columns  []*column // those that are kept
	primary  int       // or geo.NoGeometry
	geometry *geo.Geometry
	srsID    atomic.Int64 // that every geometry must have: the layer's, or else the first geometry's
	charset  charsets.Charset
	stored   *storedTable // nil if only SQLite can read the rows
}

func openLayer(db *database, feed *decode.Feed) (*layer, error) {
	entry, err := chooseLayer(db, feed)
	if err != nil {
		return nil, err
	}
	l := &layer{table: entry["table_name"], geometry: &geo.Geometry{DeclaresM: entry["m"] == "1"}}
	if l.charset, err = charsets.LookUp(cmp.Or(feed.Encoding, "utf-8")); err != nil {
		return nil, err
	}
	if err = l.findColumns(db, feed, entry["column_name"]); err == nil && l.primary != geo.NoGeometry {
		l.geometry.CRS, err = feed.ChooseCRS(func() (crs.CRS, error) { return l.findCRS(db, entry["srs_id"]) })
	}
	if err == nil {
		err = l.readComments(db, feed)
	}
	if err != nil {
		return nil, fmt.Errorf("layer %q: %w", l.table, err)
	}
	if feed.CRS != nil { // it replaces what the layer declares, and the geometries need only agree with each other
		l.srsID.Store(0)
		l.geometry.Epoch = 0
	}
	return l, nil
}

// queryIfPresent returns nothing if the table that the query needs is absent.
func (db *database) queryIfPresent(table, sql string) ([]record, error) {
	const named = "SELECT 1 FROM sqlite_schema WHERE type IN ('table', 'view') AND lower(name) = "
	found, err := db.query(named + quoteText(table))
	if len(found) == 0 {
		return nil, err
	}
	return db.query(sql)
}

// namesColumn reports whether any of the rows of gpkg_data_columns is about the column.
func namesColumn(rows []record, column string) bool {
	return slices.ContainsFunc(rows, func(r record) bool { return strings.EqualFold(r["column_name"], column) })
}

// featureTables returns the rows of gpkg_geometry_columns. Those left behind by dropped tables do not count.
func (db *database) featureTables() (entries []record, names []string, err error) {
	entries, err = db.queryIfPresent("gpkg_geometry_columns", `SELECT * FROM gpkg_geometry_columns
		WHERE lower(table_name) IN (SELECT lower(name) FROM sqlite_schema WHERE type IN ('table', 'view'))
		ORDER BY table_name`)
	for _, entry := range entries {
		names = append(names, entry["table_name"])
	}
	return entries, names, err
}

// chooseLayer returns the layer's row of gpkg_geometry_columns.
func chooseLayer(db *database, feed *decode.Feed) (record, error) {
	entries, names, err := db.featureTables()
	if err != nil {
		return nil, err
	}
	if feed.MayBePlain && !slices.Contains(names, feed.Layer) {
		if table, err := chooseAttributes(db, names, feed.Layer); table != "" || err != nil {
			return record{"table_name": table, "srs_id": "0"}, err
		}
	}
	if len(entries) == 0 {
		return nil, errors.New("it has no GeoPackage feature table; tiles and tables without a geometry are not read")
	}
	i, err := locate.ChooseLayer(feed.Layer, names)
	if err == nil && feed.Layer == "" {
		err = noteOtherTables(db, feed)
	}
	return entries[i], err
}

// chooseAttributes returns the table without a geometry that is meant, or "" if it is one of the feature tables.
func chooseAttributes(db *database, features []string, named string) (string, error) {
	attributes, _, err := db.otherContents(features)
	if err != nil || len(attributes) == 0 || named == "" && len(features) > 0 {
		return "", err
	}
	i, err := locate.ChooseLayer(named, slices.Concat(attributes, features))
	if err != nil || i >= len(attributes) {
		return "", err
	}
	return attributes[i], nil
}

// otherContents returns the attribute tables, and what else gpkg_contents lists besides the feature tables.
func (db *database) otherContents(features []string) (attributes, rest []string, err error) {
	contents, err := db.queryIfPresent("gpkg_contents", `SELECT * FROM gpkg_contents
		WHERE lower(table_name) IN (SELECT lower(name) FROM sqlite_schema WHERE type IN ('table', 'view'))
		ORDER BY table_name`)
	for _, entry := range contents {
		name, kind := entry["table_name"], strings.ToLower(entry["data_type"])
		switch {
		case slices.ContainsFunc(features, func(feature string) bool { return strings.EqualFold(feature, name) }):
		case name == stylesTable:
		case kind == "attributes" || kind == "aspatial": // as GDAL called them before the standard did
			attributes = append(attributes, name)
		default:
			rest = append(rest, name)
		}
	}
	return attributes, rest, err
}

// stylesTable is where QGIS keeps its styles.
const stylesTable = "layer_styles"

// noteOtherTables names the tiles and the tables without a geometry.
func noteOtherTables(db *database, feed *decode.Feed) error {
	contents, err := db.queryIfPresent("gpkg_contents", "SELECT * FROM gpkg_contents ORDER BY table_name")
	var others []string
	for _, entry := range contents {
		if !strings.EqualFold(entry["data_type"], "features") && entry["table_name"] != stylesTable {
			others = append(others, entry["table_name"])
		}
	}
	if len(others) > 0 {
		feed.Note("it also holds %s, which has no geometry and was not read", suggest.List(others))
	}
	return err
}

func (l *layer) findColumns(db *database, feed *decode.Feed, geometryName string) error {
	all, err := db.prepare("SELECT * FROM " + quoteName(l.table))
	if err != nil {
		return err
	}
	defer all.close()
	stored, types := all.columns()
	names := make([]string, len(stored))
	for i, name := range stored {
		if names[i], err = l.charset.NewDecoder().String(name); err != nil || !utf8.ValidString(names[i]) {
			return fmt.Errorf("the name of column %d: %w", i+1, l.charset.Invalid())
		}
	}
	feed.FitNamed(names)
	primary := geo.NoGeometry
	if geometryName = cmp.Or(feed.Geometry, geometryName); geometryName != "" || !feed.MayBePlain {
		if primary, err = suggest.Find("geometry column", "Options.Input.Geometry", geometryName, names); err != nil {
			return err
		}
	}
	l.primary = geo.NoGeometry // until its cell is known
	keyParts, err := l.keyParts(db)
	if err != nil {
		return err
	}
	jsonColumns, err := db.queryIfPresent("gpkg_data_columns", "SELECT column_name FROM gpkg_data_columns "+
		"WHERE mime_type = 'application/json' AND lower(table_name) = lower("+quoteText(l.table)+")")
	if err != nil {
		return err
	}
	for i, name := range feed.UniqueNames(names...) {
		allowed := allowedTypes(types[i])
		switch {
		case i == primary:
			l.primary, allowed = len(l.columns), geometries
		case !feed.Wants(name):
			continue
		case feed.WantedType(name) == geo.Text:
			allowed = texts
		case allowed == texts && namesColumn(jsonColumns, stored[i]):
			allowed = documents
		}
		c := &column{name: name, stored: stored[i], allowed: allowed}
		l.columns = append(l.columns, c)
		declared := c.declare()
		declared.KeyPart = keyParts[stored[i]]
		feed.AddColumn(declared)
	}
	feed.Schema.Primary = l.primary
	if l.primary != geo.NoGeometry {
		feed.Schema.Columns[l.primary].Geometry = l.geometry
	}
	return nil
}

// keyParts returns the place of each column in the table's primary key, or 0.
func (l *layer) keyParts(db *database) (map[string]int, error) {
	columns, err := db.query("PRAGMA table_info(" + quoteText(l.table) + ")")
	parts := map[string]int{}
	for _, c := range columns {
		parts[c["name"]], _ = strconv.Atoi(c["pk"])
	}
	return parts, err
}

// findCRS trusts an authority's code before the definition beside it, which older writers abridge.
func (l *layer) findCRS(db *database, srsID string) (crs.CRS, error) {
	const undefinedByGDAL = 99999
	id, err := strconv.ParseInt(srsID, 10, 64)
	if err != nil {
		return crs.CRS{}, fmt.Errorf("its srs_id %q is not a number", srsID)
	}
	if id == 0 || id == -1 {
		return crs.CRS{}, nil
	}
	query := fmt.Sprint("SELECT * FROM gpkg_spatial_ref_sys WHERE srs_id = ", id)
	found, err := db.queryIfPresent("gpkg_spatial_ref_sys", query)
	undefined := len(found) == 0 || strings.Contains(strings.ToLower(found[0]["srs_name"]), "undefined")
	switch {
	case err != nil:
		return crs.CRS{}, err
	case id == undefinedByGDAL && undefined:
		return crs.CRS{}, nil
	case len(found) == 0:
		return crs.CRS{}, fmt.Errorf("its srs_id %d is not in gpkg_spatial_ref_sys", id)
	}
	srs := found[0]
	l.srsID.Store(id)
	if epoch := srs["epoch"]; epoch != "" {
		l.geometry.Epoch, err = strconv.ParseFloat(epoch, 64)
		if err != nil || math.IsNaN(l.geometry.Epoch) || math.IsInf(l.geometry.Epoch, 0) {
			return crs.CRS{}, fmt.Errorf("the epoch %q of srs_id %d is not a year", epoch, id)
		}
	}
	var firstErr error
	if authority := strings.ToUpper(srs["organization"]); authority == "EPSG" || authority == "ESRI" {
		c, err := crs.Parse(authority + ":" + srs["organization_coordsys_id"])
		if err == nil {
			return c, nil
		}
		firstErr = err
	}
	for _, definition := range []string{srs["definition_12_063"], srs["definition"]} {
		c, err := crs.Parse(definition)
		if err == nil && c.Known() {
			return c, nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return crs.CRS{}, firstErr
}

// selectRows returns the query for the kept columns. Without an index, a table comes in the order of its fids.
func (l *layer) selectRows() string {
	names := make([]string, len(l.columns))
	for i, c := range l.columns {
		names[i] = "layer." + quoteName(c.stored)
	}
	return "SELECT " + strings.Join(names, ", ") + " FROM " + quoteName(l.table) + " AS layer NOT INDEXED"
}
