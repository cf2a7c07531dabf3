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
		"fewer bytes than the best peer's file", "size over GDAL's", "scan time over GDAL's", "busy cores"}
	return []comparison{
		{"geoparq against the peers", peers, againstPeers(geoparq)},
		{"With --compression best", peers, againstPeers(geoparqBest)},
		{"As a library", peers, againstPeers(library)},
		{"geoparq against itself", []string{"beside", "time per row", "time per row over the other's",
			"bytes per query over the other's"}, againstBaseline},
		{"Against GeoPandas' file at geoparq's row-group size",
			[]string{"row groups", "geoparq touches", "GeoPandas touches", "fewer groups", "fewer bytes"},
			againstMatched},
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
			if len(rivals) == 0 {
				return absent
			}
			best := slices.MinFunc(rivals, func(a, b result) int { return cmp.Compare(cost(a), cost(b)) })
			return fmt.Sprintf("%.2fx (%s)", cost(best)/cost(*ours), best.tool.name)
		}
		speed, size, scan := absent, absent, absent
		if theirs := o.of(gdal); theirs != nil {
			speed = fmt.Sprintf("%.2fx", theirs.seconds()/ours.seconds())
			size = fmt.Sprintf("%.2f", float64(ours.size)/float64(theirs.size))
			if ours.scanSeconds > 0 {
				scan = fmt.Sprintf("%.2f", ours.scanSeconds/theirs.scanSeconds)
			}
		}
		return []string{
			against(func(t tool) bool { return !t.floor }, result.seconds),
			speed,
			against(func(t tool) bool { return t.floor }, result.seconds),
			against(func(t tool) bool { return !t.writesNothing }, func(r result) float64 { return r.fetched }),
			size, scan, fmt.Sprintf("%.2f", ours.busyCores()),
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

func againstMatched(o outcome) []string {
	ours, m := o.of(geoparq), o.matched
	if m == nil {
		return nil
	}
	return []string{
		fmt.Sprintf("%d and %d", ours.groups, m.groups), fmt.Sprintf("%.2f", ours.touched),
		fmt.Sprintf("%.2f", m.touched),
		fmt.Sprintf("%.2fx", m.touched/ours.touched), fmt.Sprintf("%.2fx", m.fetched/ours.fetched),
	}
}
