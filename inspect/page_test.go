package inspect_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"math"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/inspect"
	"github.com/geoparq/geoparq/internal/testenv"
)

// driver uses the last map as a person would, and writes what the page shows after each step into its title.
const driver = `<script>{
const all = (selector) => [...document.querySelectorAll(selector)];
const steps = [];
const look = () => steps.push({
  window: all("#bbox")[0].value.split(",").map(Number),
  costs: all("figure").map((f) => f.querySelector(".bytes").title + " in " + f.querySelector(".groups").textContent),
});
const drag = (target, dx, dy) => {
  const r = target.getBoundingClientRect(), x = r.x + r.width / 2, y = r.y + r.height / 2;
  const fire = (type, clientX, clientY) =>
    target.dispatchEvent(new PointerEvent(type, { bubbles: true, clientX, clientY }));
  fire("pointerdown", x, y);
  fire("pointermove", x + dx, y + dy);
  fire("pointerup", x + dx, y + dy);
  fire("pointermove", 0, 0);
  look();
};
drag(all(".map canvas").at(-1), 0, 0);
drag(all(".window").at(-1), -60, -40);
drag(all("[data-corner=se]").at(-1), 120, 90);
const columns = all("#columns td:first-child").map((c) => c.textContent);
document.title = JSON.stringify({ steps, columns, images: document.images.length });
}</script>`

type shown struct {
	Steps []struct {
		Window [4]float64
		Costs  []string
	}
	Columns []string
	Images  int
}

func drive(t *testing.T, write func(io.Writer) error) (s shown) {
	var page bytes.Buffer
	if err := write(&page); err != nil {
		t.Fatal(err)
	}
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
		"--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--user-data-dir=" + t.TempDir(), "--window-size=1200,900", "--dump-dom",
	}
	if os.Geteuid() == 0 { // Chromium will not start as root otherwise
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	args = append(args, "file://"+save(t, "page.html", append(page.Bytes(), driver...)))
	dom, err := exec.CommandContext(ctx, testenv.Program(t, "chromium"), args...).Output()
	title := regexp.MustCompile(`<title>(.*?)</title>`).FindSubmatch(dom)
	if err != nil || title == nil || json.Unmarshal([]byte(html.UnescapeString(string(title[1]))), &s) != nil {
		t.Fatalf("the page did not run: %v; its title is %q", err, title)
	}
	return s
}

func TestPageInABrowser(t *testing.T) {
	testenv.Program(t, "chromium")
	const hostile = `</script><!--<img src=x onerror="document.write(1)">&amp;{{.}}`
	sorted := writeParcels(t, 5000, hostile, convert.Options{RowGroupRows: 100})
	unsorted := writeParcels(t, 5000, hostile, convert.Options{RowGroupRows: 100, KeepOrder: true})
	report := must(inspect.Run(t.Context(), sorted.Output, inspect.Options{Sampling: inspect.SampleAlways}))
	report.File, report.Advice.Command = hostile, hostile
	before := must(inspect.ReadLayout(t.Context(), unsorted.Output))

	for i, write := range []func(io.Writer) error{report.WriteHTML, sorted.WriteHTML} {
		page := drive(t, write)
		if !slices.Contains(page.Columns, hostile) || page.Images > 0 {
			t.Errorf("a name was not shown as text: %+v", page)
		}
		for _, step := range page.Steps {
			window := geo.Box{XMin: step.Window[0], YMin: step.Window[1], XMax: step.Window[2], YMax: step.Window[3]}
			cost := report.Layout.Query(window)
			want := fmt.Sprintf("%s bytes in %d of 50 row groups", humanize.Comma(cost.Bytes), cost.RowGroups)
			if len(step.Costs) != i+1 || step.Costs[i] != want {
				t.Errorf("%v shows %q, want %q last", window, step.Costs, want)
			}
			want = fmt.Sprintf(" in %d of", before.Query(window).RowGroups)
			if i == 1 && !strings.Contains(step.Costs[0], want) {
				t.Errorf("%v shows %q, want %q first", window, step.Costs, want)
			}
		}
		clicked, moved, grown := page.Steps[0].Window, page.Steps[1].Window, page.Steps[2].Window
		widened := math.Abs(moved[2] - moved[0] - clicked[2] + clicked[0])
		if moved[0] >= clicked[0] || moved[1] <= clicked[1] || widened > 0.02 {
			t.Errorf("a drag to the north-west took %v to %v", clicked, moved)
		}
		if grown[0] != moved[0] || grown[3] != moved[3] || grown[2] <= moved[2] || grown[1] >= moved[1] {
			t.Errorf("a drag of the south-east corner took %v to %v", moved, grown)
		}
	}
}
