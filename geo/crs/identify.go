package crs

import (
	"slices"
	"strconv"
	"strings"
)

// originSlack covers the rounding of record.origin to a float32.
const originSlack = 8

// identify returns the table's entry for d. With no match it returns d, with no id of its own and
// with the official definitions of the parts that the table does know.
func identify(d *document) *document { return new(reader).identify(d) }

func (t *reader) identify(d *document) *document {
	switch {
	case d.text != "":
		return d
	case d.Source != nil:
		d.Source = t.identify(d.Source)
		// Writers add TOWGS84 to well-known systems as a hint, and the code says more than the hint.
		if d.fromWKT1 && d.Source.ID != nil {
			return d.Source
		}
		return d
	}
	for i, component := range d.Components {
		d.Components[i] = t.identify(component)
	}
	if d.Type == compoundCRS && d.Name == "" {
		d.Name = d.Components[0].unbound().Name + " + " + d.Components[1].unbound().Name
	}
	datums := t.datumsLike(d.datum())
	if match := t.match(d, datums); match != nil {
		return match
	}
	d.ID = nil
	if d.Type == compoundCRS {
		return d
	}
	geodetic := d.geodetic()
	geodetic.ID, geodetic.Datum.ID = nil, nil
	if len(datums) > 0 {
		// Under its official name, other software can transform from the datum.
		holder, _ := t.entry(datums[0])
		geodetic.Datum, geodetic.Ensemble = holder.geodetic().Datum, holder.geodetic().Ensemble
	}
	return d
}

// datumsLike returns a record for each datum that has d's name, ellipsoid and prime meridian, the likeliest first.
// The datum's id counts only when its name means nothing, since people edit names and leave ids behind.
func (t *reader) datumsLike(d *datum) []record {
	records := t.datumsNamed(fold(d.Name))
	if len(records) == 0 && d.ID.epsg() != 0 {
		records = t.datumsNamed("EPSG:" + strconv.Itoa(d.ID.epsg()))
	}
	return slices.DeleteFunc(records, func(r record) bool {
		holder, _ := t.entry(r)
		return !sameFigure(d, holder.datum())
	})
}

// match picks, among the entries that agree with d, the one with d's id, else with d's name, else the most preferred.
func (t *reader) match(d *document, datums []record) *document {
	if d.ID != nil && strings.EqualFold(string(d.ID.Code), "CRS84") && isLonLat(d) {
		return intact(decode(crs84))
	}
	// WKT1 is the same for some systems that differ, and only a name or an id can tell those apart.
	loose := d.horizontal().fromWKT1
	if stated, ok := statedRecord(d); ok && slices.Contains(datums, stated.datum()) {
		if entry, _ := t.entry(stated); t.agree(d, entry, loose) {
			return entry
		}
	}

	name := fold(d.Name)
	want := projectionOf(d)
	origin := want.origin()
	family := familyOf(want.code)
	var preferred *document
	for r := range recordCount() {
		if !slices.Contains(datums, r.datum()) || r.kind() != d.Type {
			continue
		}
		if !near(r.origin(), origin, originSlack) || familyOf(r.method()) != family {
			continue
		}
		entry, names := t.entry(r)
		exact := r.datum() == datums[0] && t.agree(d, entry, false)
		superseded := r.deprecated() && exact && preferred != nil
		if !superseded && slices.Contains(names, name) && t.agree(d, entry, loose) {
			return entry
		}
		if exact && (preferred == nil || betterKnown(r, entry, preferred)) {
			preferred = entry
		}
	}
	return preferred
}

// statedRecord returns the record of the id that d claims, if the table has it.
func statedRecord(d *document) (record, bool) {
	if d.ID == nil || d.ID.Authority != "EPSG" && d.ID.Authority != "ESRI" {
		return 0, false
	}
	number, _ := strconv.Atoi(string(d.ID.Code))
	return findRecord(d.ID.Authority, number)
}

// betterKnown reports whether a record's entry should replace an earlier one that agrees with it.
// EPSG has many grids twice, and the one that declares easting first is the better known.
func betterKnown(r record, entry, earlier *document) bool {
	return !r.deprecated() && !r.isESRI() && northingFirst(earlier) && !northingFirst(entry)
}

func northingFirst(d *document) bool {
	return d.horizontal().Type == projectedCRS && d.horizontal().axes()[0].Direction == "north"
}
