package postgis

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/geoparq/geoparq/geo/crs"
)

// sridOf looks up a CRS that the user named.
func (e *export) sridOf(ctx context.Context, name string) (srid int, err error) {
	if strings.EqualFold(name, "OGC:CRS84") {
		return wgs84, nil
	}
	sql := "SELECT srid FROM " + e.postgis + `.spatial_ref_sys
		WHERE srid::text = $1 OR upper(auth_name || ':' || auth_srid) = upper($1)
		ORDER BY srid <> auth_srid, srid LIMIT 1`
	err = e.underPolicies(ctx, func() (err error) {
		srid, err = queryOne(ctx, e.leader, (*textRow).integer, sql, name)
		return err
	})
	if errors.Is(err, errNoRows) {
		return 0, fmt.Errorf("spatial_ref_sys has no %q; give an SRID, or a code such as EPSG:3857", name)
	}
	return srid, err
}

// definition is a row of spatial_ref_sys.
type definition struct {
	authority string
	code      int
	text      string
}

func (e *export) definitionOf(ctx context.Context, srid int) (found definition, err error) {
	sql := `SELECT coalesce(auth_name, ''), coalesce(auth_srid, 0), coalesce(srtext, '')
		FROM ` + e.postgis + ".spatial_ref_sys WHERE srid = $1"
	read := func(row *textRow) definition {
		return definition{authority: row.text(), code: row.integer(), text: row.text()}
	}
	err = e.underPolicies(ctx, func() (err error) {
		found, err = queryOne(ctx, e.leader, read, sql, strconv.Itoa(srid))
		return err
	})
	return found, err
}

// crsOf reads an SRID's definition. A custom one may borrow any number, so its text counts for more than its code.
func (e *export) crsOf(ctx context.Context, srid int) (crs.CRS, error) {
	found, err := e.definitionOf(ctx, srid)
	if errors.Is(err, errNoRows) {
		return crs.CRS{}, fmt.Errorf("SRID %d is not in spatial_ref_sys; name the CRS with Options.Input.CRS", srid)
	} else if err != nil {
		return crs.CRS{}, err
	}
	byCode, codeErr := crs.FromCode(found.authority, found.code)
	// PostGIS ships each SRID under its own code, and ST_Transform goes by the code where there is no text.
	codeCounts := found.code == srid || strings.TrimSpace(found.text) == ""
	if codeErr == nil && codeCounts {
		return byCode, nil
	}
	text, err := e.text.decode(found.text)
	if err != nil {
		return crs.CRS{}, fmt.Errorf("SRID %d in spatial_ref_sys: %w", srid, err)
	}
	c, err := crs.Parse(text)
	if err == nil && !c.Known() {
		err = errors.New("it has no srtext")
	}
	if err != nil {
		return c, fmt.Errorf("SRID %d in spatial_ref_sys: %w; name the CRS with Options.Input.CRS", srid, err)
	}
	return c, nil
}
