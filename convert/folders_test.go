package convert_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/geoparq/geoparq/convert"
)

// townsAsParquet returns the bytes of a file of two rows.
func townsAsParquet(t *testing.T) string {
	return content(run(t, fromText(t, towns), convert.Options{}).Output)
}

func link(t *testing.T, target, name string) {
	if err := os.Symlink(target, name); err != nil {
		t.Skip(err)
	}
}

func wantNote(t *testing.T, r convert.Report, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(r.Notes, "\n"), part) {
			t.Errorf("the notes %q should say %q", r.Notes, part)
		}
	}
}

func TestLinkedFoldersAreReadOnce(t *testing.T) {
	part := townsAsParquet(t)
	t.Chdir(files{"in/own/a.parquet": part, "elsewhere/b.parquet": part, "beside.parquet": part}.write(t))
	link(t, "../elsewhere", "in/linked")
	link(t, "own", "in/latest")
	link(t, "own/a.parquet", "in/copy.parquet")
	link(t, "../in", "elsewhere/back")
	link(t, "..", "in/up")
	r := run(t, convert.From("in"), convert.Options{})
	if r.Rows != 4 {
		t.Errorf("%d rows", r.Rows)
	}
	wantNote(t, r, `"latest"`, `"linked/back"`, `"up"`, `"copy.parquet"`)
	link(t, "unmounted", "in/gone")
	wantError(t, convert.From("in"), convert.Options{}, `"gone" leads nowhere`)
}

func TestPartsAreKnownByTheirFirstBytes(t *testing.T) {
	part := townsAsParquet(t)
	parts := files{
		"a.parquet": part, "000000_0": part, "k/part-0.c000": part,
		"_metadata": part, "_SUCCESS": "", ".a.parquet.crc": "crc", "a.parquet.bak": part, "000001_0": "1,2\n",
	}
	zipped := filepath.Join(files{"a.zip": parts.zipped()}.write(t), "a.zip")
	for _, location := range []string{parts.write(t), zipped} {
		r := run(t, convert.From(location), convert.Options{})
		if r.Rows != 6 || len(r.Notes) != 1 ||
			!strings.Contains(r.Notes[0], `holds "000001_0", "a.parquet.bak", which`) {
			t.Errorf("%d rows, and the notes %q", r.Rows, r.Notes)
		}
	}
	if r := run(t, convert.From(files{"20230725_0001": part}.write(t)), convert.Options{}); r.Rows != 2 {
		t.Errorf("%d rows", r.Rows)
	}
}

func TestDataThatIsPassedOverIsNamed(t *testing.T) {
	dir := files{"a.zip": files{
		"towns.parquet": townsAsParquet(t), "towns.kml": "<kml/>", "x.gdb/a1.gdbtable": "1", "x.gdb/gdb": "1",
		"list.csv": towns, "README.txt": "about", "terms.pdf": "%PDF", "__MACOSX/._towns.parquet": "junk",
	}.zipped()}.write(t)
	r := run(t, convert.From(filepath.Join(dir, "a.zip")), convert.Options{})
	wantNote(t, r, `holds "list.csv", "towns.kml", "x.gdb", which`)
}

func TestADatasetInsideAFolderGivesItsLatestRelease(t *testing.T) {
	t.Chdir(files{"in.csv": towns, "all/a.parquet": townsAsParquet(t)}.write(t))
	for _, release := range []string{"v1", "v2"} {
		must(convert.Run(t.Context(), convert.From("in.csv"), "all/inner", convert.Options{Release: release}))
	}
	if r := run(t, convert.From("all"), convert.Options{}); r.Rows != 4 {
		t.Errorf("%d rows", r.Rows)
	}
}

func TestTheOutputIsNeverAnInput(t *testing.T) {
	part := townsAsParquet(t)
	t.Chdir(
		files{
			"dir/a.parquet": part,
			"g/a.parquet":   part,
			"g/all.parquet": part,
			"c/a.csv":       towns,
			"c/out.parquet": part,
		}.write(
			t,
		),
	)
	link(t, "dir", "alias")
	link(t, "g/all.parquet", "all.parquet")
	for i, output := range []string{"dir/out", "alias/out", must(filepath.Abs("dir/out")) + "/"} {
		r := must(convert.Run(t.Context(), convert.From("dir"), output, convert.Options{Release: fmt.Sprint("v", i)}))
		if r.Rows != 2 {
			t.Errorf("release %d has %d rows", i, r.Rows)
		}
	}
	for output, inputs := range map[string][]string{
		"g/all.parquet":      {"g/a.parquet", "g/all.parquet"},
		"all.parquet":        {"g/a.parquet", "g/all.parquet"},
		"g/../g/all.parquet": {"g"},
		"c/out.parquet":      {"c"},
	} {
		_, err := convert.Run(t.Context(), convert.From(inputs...), output, convert.Options{Overwrite: true})
		if err == nil || !strings.Contains(err.Error(), "the output is among the inputs") || content(output) != part {
			t.Errorf("%v to %s gave %v", inputs, output, err)
		}
	}
	itself := convert.From("alias/out", "g/a.parquet")
	if _, err := convert.Run(t.Context(), itself, "dir/out", convert.Options{Release: "more"}); err == nil {
		t.Error("a dataset was added to itself")
	}
	for output, options := range map[string]convert.Options{
		"g/all.parquet": {Overwrite: true}, "dir/out": {Release: "again"},
	} {
		if r, err := convert.Run(t.Context(), convert.From(output), output, options); err != nil || r.Rows != 2 {
			t.Errorf("rewriting %s gave %d rows and %v", output, r.Rows, err)
		}
	}
}

func TestARepeatedInputIsNoted(t *testing.T) {
	dir := files{"a.parquet": townsAsParquet(t)}.write(t)
	wantNote(t, run(t, convert.From(dir, filepath.Join(dir, "a.parquet")), convert.Options{}), "written twice")
}
