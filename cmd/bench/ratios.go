package main

import (
	"cmp"
	"fmt"
	"slices"
)

// comparison is a table of ratios. Its row is nil for a job that lacks one of the sides.
type comparison struct {
	title  string
	header []string
	row    func(outcome) []string
}

func comparisons() []comparison {
	peers := []string{"speed over the fastest peer", "speed over GDAL", "speed over the floor",
		"fewer bytes than the best peer's file", "fewer bytes at the same row-group size",
		"size over GDAL's", "scan time over GDAL's", "busy cores"}
	matched := []string{"row groups", "touched per query", "fetched per query", "fewer groups", "fewer bytes"}
	return []comparison{
		{"geoparq against the peers", peers, againstPeers(geoparq)},
		{"With --compression best", peers, againstPeers(geoparqBest)},
		{"As a library", peers, againstPeers(library)},
		{"geoparq against itself", []string{"beside", "time per row", "time per row over the other's",
			"bytes per query over the other's"}, againstBaseline},
		{"geoparq and GeoPandas at geoparq's row-group size", matched, againstMatched(geopandas)},
		{"geoparq and GDAL at geoparq's row-group size", matched, againstMatched(gdal)},
	}
}

func againstPeers(name string) func(outcome) []string {
	return func(o outcome) []string {
		ours := o.of(name)
		peers := slices.DeleteFunc(slices.Clone(o.results), func(r result) bool { return r.tool.ours })
		if ours == nil || len(peers) == 0 {
			return nil
		}
		// against compares with whichever of the chosen peers has the lowest cost.
		against := func(chosen func(tool) bool, cost func(result) float64) string {
			rivals := slices.DeleteFunc(slices.Clone(peers), func(r result) bool { return !chosen(r.tool) })
			if len(rivals) == 0 || cost(*ours) == 0 {
				return absent
			}
			best := slices.MinFunc(rivals, func(a, b result) int { return cmp.Compare(cost(a), cost(b)) })
			return fmt.Sprintf("%.2fx (%s)", cost(best)/cost(*ours), best.tool.name)
		}
		speed, matched, size, scan := absent, absent, absent, absent
		if best := o.bestMatched(); best != nil {
			matched = fmt.Sprintf("%.2fx (%s)", best.matched.fetched/ours.fetched, best.tool.name)
		}
		if theirs := o.of(gdal); theirs != nil {
			speed = fmt.Sprintf("%.2fx", theirs.seconds()/ours.seconds())
			if ours.size > 0 {
				size = fmt.Sprintf("%.2f", float64(ours.size)/float64(theirs.size))
			}
			if ours.scanSeconds > 0 {
				scan = fmt.Sprintf("%.2f", ours.scanSeconds/theirs.scanSeconds)
			}
		}
		return []string{
			against(func(t tool) bool { return !t.floor }, result.seconds),
			speed,
			against(func(t tool) bool { return t.floor }, result.seconds),
			against(func(t tool) bool { return !t.writesNothing }, func(r result) float64 { return r.fetched }),
			matched, size, scan, fmt.Sprintf("%.2f", ours.busyCores()),
		}
	}
}

func againstBaseline(o outcome) []string {
	if o.baseline == nil || o.of(geoparq) == nil {
		return nil
	}
	perRow := func(o outcome) float64 { return o.of(geoparq).seconds() / float64(o.rows) * 1e6 }
	return []string{
		o.baseline.job.name,
		fmt.Sprintf("%.2f and %.2f µs", perRow(o), perRow(*o.baseline)),
		fmt.Sprintf("%.2f", perRow(o)/perRow(*o.baseline)),
		fmt.Sprintf("%.2f", o.of(geoparq).fetched/o.baseline.of(geoparq).fetched),
	}
}
