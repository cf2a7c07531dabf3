package convert_test

import (
	_ "embed"
	"encoding/binary"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/outputtest"
	"github.com/geoparq/geoparq/internal/testenv"
	"github.com/geoparq/geoparq/validate"
)

var portably = convert.Options{Portable: true, Verify: true}

func wantRows(t *testing.T, path string, columns []string, want ...[]string) {
	t.Helper()
	if diff := cmp.Diff(want, outputtest.Sorted(outputtest.Read(t, path).Rows(columns...))); diff != "" {
		t.Error(diff)
	}
}

func TestPortableRewritesWhatTheNoteNames(t *testing.T) {
	var rewritten []string
	for _, p := range probes() {
		usual := run(t, p.source(t, "deep", "flat"), convert.Options{})
		if len(usual.Notes) == 0 {
			continue
		}
		rewritten = append(rewritten, p.name)
		wantNote(t, usual, "cannot open the output", `in columns "deep" and "flat"`, "Options.Portable")
		portable := run(t, p.source(t, "deep", "flat"), portably)
		typeName, value := "text", p.text
		switch p.name {
		case "float16":
			typeName = "float"
		case "bson":
			typeName, value = "binary", string(p.value.ByteArray())
		}
		want := fmt.Sprintf("deep:list<struct<n int32, v %s>> flat:%[1]s geometry:binary", typeName)
		if got := columnTypes(portable.Output); got != want {
			t.Errorf("%s became %s", p.name, got)
		}
		wantRows(t, portable.Output, []string{"flat"}, []string{value})
		wantNote(t, portable, `in columns "deep" and "flat" as `+typeName)
	}
	want := "uuid time_ms time_us time_ns time_utc local_ns utc_ns float16 interval bson " +
		"decimal38_in_32 decimal50 decimal50_bytes decimal80"
	if got := strings.Join(rewritten, " "); got != want {
		t.Errorf("the notes are about %s", got)
	}
}

const visits = "id,at,lon,lat\n" +
	"0190E2B4-7C1D-7ABC-8DEF-0123456789AB,07:05,1,2\n" +
	"00000000-0000-0000-0000-000000000001,,3,4\n"

func visitTypes() source.Options {
	return source.Options{Types: map[string]geo.Type{"id": geo.UUID, "at": geo.Time}}
}

func TestPortableFollowsTheGivenTypes(t *testing.T) {
	options := portably
	options.Input = visitTypes()
	wantRows(t, run(t, fromText(t, visits), options).Output, []string{"id", "at"},
		[]string{"00000000-0000-0000-0000-000000000001", outputtest.Null}, []string{probeUUID, "07:05:00"})
}

func TestPortablePartitions(t *testing.T) {
	options := portably
	options.Input, options.PartitionBy = visitTypes(), []string{"id", "at"}
	folder := run(t, fromText(t, visits), options).Output
	parts := must(filepath.Glob(filepath.Join(folder, "data", "id="+probeUUID, "at_part=07%3A05%3A00", "*.parquet")))
	if len(parts) != 1 {
		t.Fatalf("the files are %q", parquetFiles(folder))
	}
	wantRows(t, parts[0], []string{"at"}, []string{"07:05:00"})
	if left := refusals(t, folder); len(left) > 0 {
		t.Error(left)
	}
}

func TestRefusalsAreOfWhatIsInTheFiles(t *testing.T) {
	report := run(t, fromText(t, visits), convert.Options{Input: visitTypes(), PartitionBy: []string{"id"}})
	wantNote(t, report, `Spark 4.1 cannot open the output, which has TIME in column "at";`)
	want := []validate.Refusal{{Readers: []string{"Spark 4.1"}, Type: "TIME", Columns: []string{"at"}}}
	if diff := cmp.Diff(want, refusals(t, report.Output)); diff != "" {
		t.Error(diff)
	}
}

func TestRefusedFileStaysValid(t *testing.T) {
	path := run(t, fromText(t, visits), convert.Options{Input: visitTypes()}).Output
	report := must(validate.Run(t.Context(), path, validate.Options{Strict: true}))
	if !report.Valid || !strings.Contains(report.String(), `note     Spark 4.1 cannot open it: UUID in column "id"`) {
		t.Error(report)
	}
}

func TestPortableMergesFieldsInAnyOrder(t *testing.T) {
	type keyFirst struct {
		Key [16]byte `parquet:"key,uuid"`
		N   int64    `parquet:"n"`
	}
	type keyLast struct {
		N   int64    `parquet:"n"`
		Key [16]byte `parquet:"key,uuid"`
	}
	from := fromParts(t, partWith(keyFirst{[16]byte{15: 1}, 1}), partWith(keyLast{2, [16]byte{0xff}}))
	path := run(t, from, portably).Output
	column := footerOf(path).Fields[0].Name
	wantRows(t, path, []string{column + ".n", column + ".key"},
		[]string{"1", "00000000-0000-0000-0000-000000000001"}, []string{"2", "ff000000-0000-0000-0000-000000000000"})
}

func TestWhatCannotBePortableIsAnError(t *testing.T) {
	wantError(t, withVariant(t, 1), portably, `column "extra"`, "VARIANT", "Options.Input.Columns")
	wantNote(t, run(t, withVariant(t, 1), convert.Options{}), `VARIANT in column "extra"; Options.Input.Columns`)

	inner := probe{node: parquet.Geometry(""), value: parquet.ByteArrayValue(pointAt(1, 2))}
	wantError(t, inner.source(t, "deep"), portably, `column "deep"`, "GEOMETRY")

	geodesic := geoKey(`"geometry":{"encoding":"WKB","geometry_types":[],"edges":"karney"}`)
	wantError(t, fromParquet(t, bareRows("POINT (1 2)"), geodesic), portably, `column "geometry" has karney edges`)

	both := convert.Options{Portable: true, Version: "2.0"}
	if err := both.Check(); err == nil {
		t.Error("portable GeoParquet 2.0 is accepted")
	}
	wantNote(t, run(t, fromText(t, towns), convert.Options{Version: "2.0"}), "Spark", "Options.Portable")
}

func TestMessagesAboutM(t *testing.T) {
	measured := func(m float64) bareRow {
		const pointM = "\x01\xd1\x07\x00\x00"
		return bareRow{must(binary.Append([]byte(pointM), binary.LittleEndian, []float64{1, 2, m}))}
	}
	for ending, rows := range map[string][]bareRow{
		"Options.Input.DropM gives 1.1":                      {measured(0), measured(5)},
		"gives 1.1 and loses nothing, since every M is zero": {measured(0), measured(0)},
	} {
		from := fromParquet(t, rows, geoKey(plainGeometry))
		report := run(t, from, convert.Options{})
		if len(report.Notes) != 1 || !strings.HasSuffix(report.Notes[0], ending) {
			t.Errorf("the notes %q should end in %q", report.Notes, ending)
		}
		wantNote(t, report, "Spark")
		wantError(t, from, portably, `column "geometry" has M values`, ending)
		dropping := portably
		dropping.Input.DropM = true
		if left := refusals(t, run(t, from, dropping).Output); len(left) > 0 {
			t.Error(left)
		}
	}
	unmeasured := run(t, fromParquet(t, []bareRow{measured(math.NaN())}, geoKey(plainGeometry)), convert.Options{})
	wantNote(t, unmeasured, "since no M is a number")
}

//go:embed testdata/portable.py
var portableScript string

func TestPortableKeepsAnnotationsTrue(t *testing.T) {
	input := filepath.Join(t.TempDir(), "frame.parquet")
	testenv.Python(t, "pandas, pyarrow", portableScript, "write", input)
	testenv.Python(t, "pandas, pyarrow", portableScript, "check", run(t, convert.From(input), portably).Output)
}
