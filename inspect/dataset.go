package inspect

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/dataset"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/internal/store"
)

// filesAtOnce hides the delay of fetching many small footers.
const filesAtOnce = 16

// member is what was read of one file in a dataset.
type member struct {
	dataset.File
	report   *Report // nil if its footer could not be read
	rows     sample
	problems []string
}

// runDataset reports on a dataset as if it were one file, whose footer is all of theirs.
func runDataset(ctx context.Context, d *dataset.Dataset, options Options) (Report, error) {
	if d.IsPlain() { // no row can tell where it is
		options.Sampling = SampleNever
	}
	members, rows := make([]member, len(d.Files)), 0.0
	for _, f := range d.Files {
		rows += float64(max(f.Rows, 1))
	}
	group, reading := errgroup.WithContext(ctx)
	group.SetLimit(filesAtOnce)
	for i, f := range d.Files {
		group.Go(func() error {
			members[i].File = f
			return members[i].read(reading, d.Location(f), options, float64(max(f.Rows, 1))/rows)
		})
	}
	if err := group.Wait(); err != nil {
		return Report{}, err
	}
	unlisted, err := d.Unlisted(ctx)
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return Report{}, err
	}

	report, sampled := merge(members)
	report.File = strings.TrimSuffix(store.Display(d.Folder), "/")
	report.isPlainTable = d.IsPlain()
	report.learn(sampled)
	report.Dataset = &Dataset{
		URL:           d.URL(),
		Files:         len(d.Files),
		ManifestBytes: d.Size,
		PartitionBy:   d.PartitionBy,
		Release:       d.Latest(),
		Releases:      d.Releases,
		Pruning:       []FileWindowCost{},
		Problems:      []FileProblem{},
	}
	for _, m := range members {
		for _, problem := range m.problems {
			report.Dataset.Problems = append(report.Dataset.Problems, FileProblem{m.Path, problem})
		}
	}
	for _, path := range unlisted {
		report.Dataset.Problems = append(report.Dataset.Problems, FileProblem{path, "the manifest does not list it"})
	}
	report.manifest = manifestOf(report.Dataset, members)
	if err := report.assess(ctx, sampled.complete(report.Layout), options.BBox); err != nil {
		return Report{}, err
	}
	for _, p := range report.Pruning {
		cost := fileCost(d.Size, members, report.windows.boxes(p.Metres)...).withPages(p.Bytes, p.PagedBytes)
		report.Dataset.Pruning = append(report.Dataset.Pruning, FileWindowCost{p.Window, cost})
	}
	if options.BBox != nil {
		cost := fileCost(d.Size, members, *options.BBox)
		report.Dataset.Query = new(cost.withPages(report.Query.Bytes, report.Query.PagedBytes))
	}
	return report, nil
}

func (m *member) read(ctx context.Context, location string, options Options, part float64) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	object, err := store.Open(ctx, location)
	if errors.Is(err, fs.ErrNotExist) {
		m.problems = []string{"it is missing"}
		return nil
	} else if err != nil {
		return err
	}
	defer object.Close()
	footer, err := parquetio.ReadFooter(object, object.Size())
	if err != nil {
		m.problems = append(m.Differences(object.Size(), nil), fmt.Sprintf("its footer cannot be read: %v", err))
		return context.Cause(ctx)
	}
	f := newFile(object, footer, options.Sampling)
	m.problems = m.Differences(object.Size(), footer)
	m.report = new(f.describe(m.Path))
	f.readPageIndex(options, part, m.report)
	m.rows, err = f.sampleIfAsked(ctx, options.Sampling, part, m.report)
	return err
}

// merge adds up the files that could be read. The first speaks for all in what they should share.
func merge(members []member) (Report, sample) {
	all := Report{Compression: []string{}, GeometryTypes: []string{}, Notes: []string{}, Statistics: "none"}
	rows := sample{extent: geo.EmptyExtent()}
	extent := geo.EmptyBox()
	var first *Report
	for i := range members {
		m, r := &members[i], members[i].report
		if r == nil {
			continue
		}
		if first == nil {
			first = r
			all.describeAs(first)
		} else if !slices.EqualFunc(first.Columns, r.Columns, isSameColumn) || first.CRS != r.CRS {
			m.problems = append(m.problems, "its columns or CRS are not those of the first file")
		}
		rows.add(m.rows, len(all.Layout.Groups))
		all.addFile(r)
		if b := r.BBox; b != nil {
			extent = extent.Union(geo.Box{XMin: b[0], YMin: b[1], XMax: b[2], YMax: b[3]}.Unwrapped())
		}
	}
	all.Columns = all.Layout.Columns
	all.BBox = corners(extent)
	all.RowGroups = len(all.Layout.Groups)
	all.RowGroupRows = all.Rows / int64(max(all.RowGroups, 1))
	return all, rows
}

func isSameColumn(a, b Column) bool { return a.Name == b.Name && a.Type == b.Type }

// describeAs takes from one file what all of a dataset's should share.
func (r *Report) describeAs(file *Report) {
	r.CreatedBy = file.CreatedBy
	r.Version = file.Version
	r.Geometry = file.Geometry
	r.Encoding = file.Encoding
	r.Edges = file.Edges
	r.CRS = file.CRS
	r.windows = file.windows
	r.leaves = file.leaves
}

func (r *Report) addFile(file *Report) {
	r.Layout.Add(file.Layout)
	r.Rows += file.Rows
	r.Bytes += file.Bytes
	r.FooterBytes += file.FooterBytes
	r.sparedByPages += file.sparedByPages
	r.windowHasPages = r.windowHasPages || file.windowHasPages
	r.faulty = r.faulty || file.faulty
	r.Compression = union(r.Compression, file.Compression)
	r.GeometryTypes = union(r.GeometryTypes, file.GeometryTypes)
	if r.Statistics == "none" {
		r.Statistics = file.Statistics
	}
	for _, note := range file.Notes {
		r.note("%s: %s", file.File, note)
	}
}

// add takes in the sample of a file whose row groups follow so many others.
func (s *sample) add(other sample, groupsBefore int) {
	if other.rows == 0 {
		return
	}
	s.boxes = append(s.boxes, other.boxes...)
	s.rows += other.rows
	s.bad += other.bad
	s.extent.Add(&other.extent)
	for _, group := range other.groups {
		s.groups = append(s.groups, groupsBefore+group)
	}
}

func union(names, more []string) []string {
	for _, name := range more {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// fileCost returns the mean cost of windows to a reader that picks its files from the manifest.
func fileCost(manifestBytes int64, members []member, windows ...geo.Box) FileCost {
	var files, bytes int64
	for _, window := range windows {
		for i := range members {
			if m := &members[i]; m.report != nil && m.Box.Meets(window) {
				files++
				bytes += m.report.Layout.wholeGroups(window).Bytes
			}
		}
	}
	return FileCost{Files: meanCount(files, len(windows)), Bytes: manifestBytes + bytes/int64(len(windows))}
}

// withPages takes the page index to spare as much as it does a reader that opens every file.
func (c FileCost) withPages(bytes, pagedBytes int64) FileCost {
	if pagedBytes > 0 {
		c.PagedBytes = max(c.Bytes-(bytes-pagedBytes), 0)
	}
	return c
}
