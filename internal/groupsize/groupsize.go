// Package groupsize chooses the size of files, row groups and pages, for a conversion and for the forecast of one.
package groupsize

import (
	"cmp"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
)

const (
	// FewestRows and MostRows are the range of rows in a group that the ecosystem's checkers accept.
	FewestRows = 10_000
	MostRows   = 150_000

	// byteCap bounds a group before compression. It wins over FewestRows.
	byteCap = 32 << 20
	// heavyBytes is the size before compression for groups of rows so heavy that FewestRows of them
	// would pass byteCap. Checkers will not accept those anyway, so they may as well be cheap to query.
	heavyBytes = 8 << 20
	// askedByteCap bounds a group whose size the user chose, so that its pages stay below Parquet's limit.
	askedByteCap = 1 << 30
	// footerPerLeaf is about what each leaf column adds to the footer for each group.
	footerPerLeaf = 100
	// fileFill is how much of its limit a file is planned to take. Rows compress unevenly.
	fileFill = 0.92
)

// Job is the rows to be cut, and the limits on that. A limit of 0 is none.
type Job struct {
	// Bytes is the size of the Rows before compression.
	Rows, Bytes int64

	// These are what the user asks for. The bytes are those in the file.
	GroupRows, PageRows   int
	GroupBytes, FileBytes int64

	// RoomForOne and RoomForTwo are the largest groups, before compression,
	// of which memory lets one be encoded at a time, and two.
	RoomForOne, RoomForTwo int64
}

// Costs is what rows take in a file.
type Costs struct {
	// Ratio is their size in the file over that before compression.
	Ratio float64
	// FooterBytes is what each group adds to the footer.
	FooterBytes float64
	// Leaves is the number of leaf columns. ByLeaf is nil unless each was measured.
	Leaves int
	ByLeaf []LeafCosts
}

// UsualCosts returns the costs of rows that do not compress, in so many leaf columns.
func UsualCosts(leaves int) Costs {
	return Costs{Ratio: 1, FooterBytes: footerPerLeaf * float64(leaves), Leaves: leaves}
}

// Choice is how rows are cut. Its fields mean what those of the sorter's plan do.
type Choice struct {
	MinRows   int   `json:"min_rows"`
	MaxRows   int   `json:"max_rows"`
	MaxBytes  int64 `json:"max_bytes"`
	GroupCost int64 `json:"group_cost"`
	FileBytes int64 `json:"file_bytes"`
	// Reason tells the user why the groups have this size.
	Reason string `json:"reason"`
}

// NeedsCosts reports whether the choice depends on the costs, and so whether they are worth measuring.
func (j Job) NeedsCosts() bool {
	return j.GroupBytes > 0 || j.FileBytes > 0 || min(j.GroupRows, j.PageRows) == 0 && !j.fitsOneGroup()
}

// Choose returns the sizes that were asked for, or else those that make small queries cheapest.
func (j Job) Choose(costs Costs) Choice {
	var c Choice
	switch {
	case j.GroupRows > 0 || j.GroupBytes > 0:
		c = j.asAsked(costs)
	case j.fitsOneGroup():
		c.Reason = tooFewRows()
	default:
		c = j.cheapest(costs)
	}
	if j.FileBytes > 0 {
		c.FileBytes = max(int64(min(float64(j.FileBytes)*fileFill/costs.Ratio, 1<<60)), 1)
	}
	return c
}

// Groups returns about how many row groups a choice makes of the job's rows.
func (j Job) Groups(c Choice) int64 {
	groups := 1.0
	if c.MinRows > 0 {
		groups = max(groups, math.Floor(float64(j.Rows)/float64(c.MinRows)))
	}
	if c.MaxRows > 0 {
		groups = max(groups, math.Ceil(float64(j.Rows)/float64(c.MaxRows)))
	}
	if c.MaxBytes > 0 {
		groups = max(groups, math.Ceil(float64(j.Bytes)/float64(c.MaxBytes)))
	}
	return min(int64(groups), max(j.Rows, 1))
}

func (j Job) largestGroup() int64 { return min(cmp.Or(j.RoomForTwo, byteCap), byteCap) }

// roomFor returns the most that a group may hold. Two are encoded at a time, unless that would
// leave them well short of the size that is wanted: a slow run is over sooner than a bad layout.
func (j Job) roomFor(wantedBytes float64) int64 {
	if float64(j.largestGroup()) < 0.75*min(wantedBytes, byteCap) {
		return min(cmp.Or(j.RoomForOne, byteCap), byteCap)
	}
	return j.largestGroup()
}

func (j Job) fitsOneGroup() bool {
	return j.Rows < 2*FewestRows && j.Bytes <= min(j.largestGroup(), heavyBytes)
}

func (j Job) asAsked(costs Costs) Choice {
	limit := min(cmp.Or(j.RoomForOne, askedByteCap), askedByteCap)
	c := Choice{MaxRows: j.GroupRows, MaxBytes: limit, Reason: "as asked"}
	if j.GroupBytes > 0 {
		c.MaxBytes = max(int64(min(float64(j.GroupBytes)/costs.Ratio, float64(limit))), 1)
	}
	limited := c.MaxBytes == limit && j.Bytes > limit
	if limited && (j.GroupRows == 0 || j.Bytes/j.Rows*int64(j.GroupRows) > limit) {
		c.Reason = fmt.Sprintf("smaller than asked, since Options.Memory leaves a group %s before compression",
			size(limit))
	}
	return c
}

// cheapest sizes groups for a small query, which fetches the footer and about one group. With n rows of b bytes,
// and f bytes of footer for each group of r rows, that is n/r·f + r·b, which is least at r = √(n·f/b).
func (j Job) cheapest(costs Costs) Choice {
	rawRowBytes := float64(j.Bytes) / float64(j.Rows)
	rowBytes := rawRowBytes * costs.Ratio
	fileRows := float64(j.Rows)
	if j.FileBytes > 0 { // a query fetches the footer of one file
		fileRows = math.Floor(min(fileRows, float64(j.FileBytes)/rowBytes+1))
	}
	best := int64(min(math.Sqrt(fileRows*costs.FooterBytes/rowBytes), math.MaxInt32))
	accepted := min(max(best, FewestRows), MostRows)
	isHeavy := rawRowBytes*FewestRows > byteCap
	wantedBytes := float64(accepted) * rawRowBytes
	if isHeavy {
		wantedBytes = max(heavyBytes, float64(best)*rawRowBytes)
	}

	c := Choice{
		MinRows:   int(accepted),
		MaxRows:   MostRows,
		MaxBytes:  j.roomFor(wantedBytes),
		GroupCost: int64(costs.FooterBytes/costs.Ratio) + 1,
		Reason: fmt.Sprintf(
			"at about %.0f bytes a row and %.0f of footer a group, small queries are cheapest at %s rows",
			rowBytes, costs.FooterBytes, humanize.Comma(best)),
	}
	capped := float64(min(accepted, j.Rows))*rawRowBytes > float64(c.MaxBytes)
	switch {
	case isHeavy:
		c.MaxBytes = min(int64(wantedBytes), c.MaxBytes)
		c.Reason = fmt.Sprintf("rows are heavy, so a group holds at most %s before compression", size(c.MaxBytes))
	case capped && c.MaxBytes < byteCap:
		c.Reason = fmt.Sprintf("Options.Memory leaves a group %s before compression", size(c.MaxBytes))
	case capped:
		c.Reason = fmt.Sprintf("a group holds at most %s before compression", size(byteCap))
	case j.Rows < 2*FewestRows:
		c.Reason = tooFewRows()
	case best != accepted:
		c.Reason += fmt.Sprintf(", and %s is the nearest that checkers accept", humanize.Comma(accepted))
	}
	return c
}

func tooFewRows() string {
	return fmt.Sprintf("too few rows for two groups of %s", humanize.Comma(FewestRows))
}

func size(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
