package postgis

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
)

type geometryColumn struct {
	*geo.Geometry
	name      string
	stored    string // the column in SQL, before any transformation
	geography bool
	points    bool // by its type
	assigned  bool // by --crs
	// storedSRID is the one in the catalogue, before any transformation, or 0.
	storedSRID int
	// declared says that the catalogue gives the SRID. Otherwise srid is undeclared until a row sets it.
	declared bool
	srid     atomic.Int64
}

const (
	undeclared = -1
	wgs84      = 4326
)

func (e *export) planGeometry(ctx context.Context, c *column, described *geo.Column, f pgconn.FieldDescription, geography bool, modifier int32, primary bool) (err error) {
	g := &geometryColumn{Geometry: &geo.Geometry{FixedDimensions: true}, name: described.Name, stored: c.expression, geography: geography, assigned: primary && e.feed.CRS != nil}
	c.display = displayGeometry
	c.geometry, described.Type, described.Geometry = g, geo.WKB, g.Geometry
	if primary {
		e.geometries = slices.Insert(e.geometries, 0, g)
	} else {
		e.geometries = append(e.geometries, g)
	}
	srid, err := e.declaration(ctx, g, f, modifier)
	if err != nil {
		return err
	}
	g.storedSRID = srid
	if geography {
		g.Edges = "spherical"
	} else if e.Linearize {
		c.expression = e.call("ST_CurveToLine", c.expression)
	}
	if e.ToCRS != "" && (primary || !geography) {
		if c.expression, srid, err = e.transform(ctx, g, c.expression); err != nil {
			return err
		}
	}
	if g.declared = srid != 0; !g.declared {
		srid = undeclared
	}
	g.srid.Store(int64(srid))
	if g.assigned {
		g.CRS = *e.feed.CRS
	} else if g.declared {
		g.CRS, err = e.crsOf(ctx, srid)
	}
	return err
}

// declaration returns a column's SRID or 0, and notes whether it has M: from its type, or else from the constraints that older tables have.
func (e *export) declaration(ctx context.Context, g *geometryColumn, f pgconn.FieldDescription, modifier int32) (srid int, err error) {
	if modifier >= 0 {
		g.DeclaresM, g.points = modifier&1 != 0, modifier>>2&0x3f == int32(geo.TypePoint)
		return max(int(modifier<<3>>11), 0), nil // 21 signed bits, above the 8 of the type
	}
	if g.geography || e.table == nil {
		return 0, nil
	}
	err = e.leader.QueryRow(ctx, `
		SELECT coalesce(max(substring(rule FROM '^CHECK \(\((?:[^ ]+\.)?st_srid\(.*\) = ([0-9]+)\)\)$')::int), 0),
			coalesce(bool_or(rule ~ 'st_ndims\(.*\) = 4' OR rule ~ 'geometrytype\(.*\) = ''[A-Z]+M'''), false)
		FROM (SELECT pg_get_constraintdef(oid) AS rule FROM pg_constraint WHERE conrelid = $1 AND conkey = ARRAY[$2::int2] AND contype = 'c') rules`,
		f.TableOID, int(f.TableAttributeNumber)).Scan(&srid, &g.DeclaresM)
	return srid, err
}

// call names a function by its schema, which need not be on the search path.
func (e *export) call(function string, arguments ...string) string {
	return e.postgis + "." + function + "(" + strings.Join(arguments, ", ") + ")"
}

func (e *export) transform(ctx context.Context, g *geometryColumn, expression string) (_ string, srid int, err error) {
	if srid, err = e.sridOf(ctx, e.ToCRS); err != nil {
		return "", 0, fmt.Errorf("--to-crs: %w", err)
	}
	expression += "::" + e.postgis + ".geometry"
	if g.assigned { // --crs then tells where the coordinates come from
		authority, code := e.feed.CRS.ID()
		from, err := e.sridOf(ctx, authority+":"+code)
		if err != nil {
			return "", 0, fmt.Errorf("--crs with --to-crs: %w", err)
		}
		if g.storedSRID != 0 && g.storedSRID != from {
			e.feed.Note("column %q has SRID %d; --crs has it transformed from %d instead", g.name, g.storedSRID, from)
		}
		expression = e.call("ST_SetSRID", expression, strconv.Itoa(from))
	}
	g.Edges, g.assigned = "", false
	return e.call("ST_Transform", expression, strconv.Itoa(srid)), srid, nil
}

func (e *export) sridOf(ctx context.Context, name string) (srid int, err error) {
	if strings.EqualFold(name, "OGC:CRS84") {
		return wgs84, nil
	}
	err = e.underPolicies(ctx, func() error {
		return e.leader.QueryRow(ctx, "SELECT srid FROM "+e.postgis+`.spatial_ref_sys
			WHERE srid::text = $1 OR upper(auth_name || ':' || auth_srid) = upper($1)
			ORDER BY srid <> auth_srid, srid LIMIT 1`, name).Scan(&srid)
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, fmt.Errorf("spatial_ref_sys has no %q; give an SRID, or a code such as EPSG:3857", name)
	}
	return srid, err
}

// crsOf reads an SRID's definition. A custom one may borrow any number, so its text counts for more than its code.
func (e *export) crsOf(ctx context.Context, srid int) (crs.CRS, error) {
	var (
		authority, text string
		code            int
	)
	err := e.underPolicies(ctx, func() error {
		return e.leader.QueryRow(ctx, `SELECT coalesce(auth_name, ''), coalesce(auth_srid, 0), coalesce(srtext, '')
			FROM `+e.postgis+".spatial_ref_sys WHERE srid = $1", srid).Scan(&authority, &code, &text)
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return crs.CRS{}, fmt.Errorf("SRID %d is not in spatial_ref_sys; name the CRS with --crs", srid)
	} else if err != nil {
		return crs.CRS{}, err
	}
	byCode, codeErr := crs.FromCode(authority, code)
	if codeErr == nil && (code == srid || strings.TrimSpace(text) == "") { // as PostGIS ships it, and as ST_Transform reads it
		return byCode, nil
	}
	if text, err = e.text.decode(text); err != nil {
		return crs.CRS{}, fmt.Errorf("SRID %d in spatial_ref_sys: %w", srid, err)
	}
	c, err := crs.Parse(text)
	if err == nil && !c.Known() {
		err = errors.New("it has no srtext")
	}
	if err != nil {
		return c, fmt.Errorf("SRID %d in spatial_ref_sys: %w; name the CRS with --crs", srid, err)
	}
	return c, nil
}

// checkSRID is called with the SRID of each value.
func (g *geometryColumn) checkSRID(srid int) error {
	if g.geography && srid == 0 {
		srid = wgs84
	}
	if g.srid.Load() == int64(srid) || g.srid.CompareAndSwap(undeclared, int64(srid)) || g.srid.Load() == int64(srid) {
		return nil
	}
	other := int(g.srid.Load())
	return fmt.Errorf("column %q mixes SRIDs %d and %d; --to-crs transforms them to one", g.name, min(srid, other), max(srid, other))
}

// settleSRIDs gives a CRS to the columns whose SRID only their values told.
func (e *export) settleSRIDs(ctx context.Context) (err error) {
	for _, g := range e.geometries {
		srid := int(g.srid.Load())
		if g.geography && srid == undeclared {
			srid = wgs84
		}
		if g.assigned && srid > 0 {
			declared, _ := e.crsOf(ctx, srid) // --crs is also the remedy for a definition that cannot be read
			e.feed.Override(declared)
		}
		if g.declared || g.assigned || srid <= 0 {
			continue
		}
		if g.CRS, err = e.crsOf(ctx, srid); err != nil {
			return fmt.Errorf("column %q: %w", g.name, err)
		}
		if b := g.Extent.Box; g.CRS.InDegrees() && !b.FitsDegrees() {
			return fmt.Errorf("column %q has SRID %d, but its extent %v is out of range for longitude and latitude; name the CRS with --crs", g.name, srid, b)
		}
	}
	if e.feed.BBox != nil { // only now may its CRS be known
		return geo.CheckWindow(*e.feed.BBox, e.geometries[0].CRS)
	}
	return nil
}
