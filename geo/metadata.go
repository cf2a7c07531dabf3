package geo

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/geoparq/geoparq/geo/crs"
)

// MetadataKey is the footer key that makes a Parquet file GeoParquet.
const MetadataKey = "geo"

// The GeoParquet versions that geoparq writes.
const (
	Version1 = "1.1.0"
	Version2 = "2.0.0"
)

// Metadata is the JSON under [MetadataKey].
type Metadata struct {
	Version       string                    `json:"version"`
	PrimaryColumn string                    `json:"primary_column"`
	Columns       map[string]ColumnMetadata `json:"columns"`
}

// ColumnMetadata describes one geometry column.
type ColumnMetadata struct {
	Encoding      string   `json:"encoding"`
	GeometryTypes []string `json:"geometry_types"`
	// CRS is absent for longitude and latitude on WGS 84, null when unknown, and otherwise PROJJSON.
	CRS         json.RawMessage `json:"crs,omitempty"`
	Edges       string          `json:"edges,omitempty"`
	Orientation string          `json:"orientation,omitempty"`
	Epoch       float64         `json:"epoch,omitempty"`
	BBox        []float64       `json:"bbox,omitempty"`
	Covering    *Covering       `json:"covering,omitempty"`
}

// Covering gives the paths of the columns that hold each row's box.
type Covering struct {
	BBox struct {
		XMin []string `json:"xmin"`
		YMin []string `json:"ymin"`
		XMax []string `json:"xmax"`
		YMax []string `json:"ymax"`
	} `json:"bbox"`
}

// CoveringIn returns the covering that a struct column of the given name holds.
func CoveringIn(column string) *Covering {
	var c Covering
	c.BBox.XMin = []string{column, "xmin"}
	c.BBox.YMin = []string{column, "ymin"}
	c.BBox.XMax = []string{column, "xmax"}
	c.BBox.YMax = []string{column, "ymax"}
	return &c
}

// Paths returns the paths of xmin, ymin, xmax and ymax.
func (c *Covering) Paths() [4][]string {
	return [4][]string{c.BBox.XMin, c.BBox.YMin, c.BBox.XMax, c.BBox.YMax}
}

// ParseMetadata reads the metadata of any GeoParquet version from 0.1 on.
func ParseMetadata(text string) (*Metadata, error) {
	var m struct {
		Metadata
		SchemaVersion string `json:"schema_version"` // the name that GeoPandas gave it at first
	}
	if err := json.Unmarshal([]byte(text), &m); err != nil {
		return nil, fmt.Errorf("its geo metadata cannot be read: %w", err)
	}
	if len(m.Columns) == 0 {
		return nil, errors.New("its geo metadata lists no column")
	}
	m.Version = cmp.Or(m.Version, m.SchemaVersion)
	return &m.Metadata, nil
}

// CounterClockwise reports whether the metadata declares the direction of rings.
func (c ColumnMetadata) CounterClockwise() bool { return c.Orientation == "counterclockwise" }

// ParseCRS returns the CRS that the metadata declares.
func (c ColumnMetadata) ParseCRS() (crs.CRS, error) {
	if len(c.CRS) == 0 {
		return crs.LonLat(), nil
	}
	var text string // null leaves it empty; versions before 0.4 hold WKT
	if json.Unmarshal(c.CRS, &text) != nil {
		text = string(c.CRS)
	}
	return crs.Parse(text)
}

// Metadata describes the column in a file of the given version, whose rows have the given extent.
func (g *Geometry) Metadata(version string, extent Extent) ColumnMetadata {
	m := ColumnMetadata{
		Encoding: "WKB", GeometryTypes: extent.Types.Names(),
		Edges: cmp.Or(g.Edges, "planar"), Epoch: g.Epoch, Covering: g.Covering,
	}
	if g.Edges != "" && version == Version1 {
		m.Edges = "spherical"
	}
	if g.CounterClockwise {
		m.Orientation = "counterclockwise"
	}
	if !g.CRS.Known() {
		m.CRS = json.RawMessage("null")
	} else if !g.CRS.IsLonLat() {
		m.CRS = g.CRS.PROJJSON()
	}
	if b := extent.Box; !b.IsEmpty() {
		m.BBox = []float64{b.XMin, b.YMin, b.XMax, b.YMax}
		if z := extent.Z; !z.IsEmpty() && Everywhere().Contains(Box{z.Min, 0, z.Max, 0}) {
			m.BBox = []float64{b.XMin, b.YMin, z.Min, b.XMax, b.YMax, z.Max}
		}
	}
	return m
}
