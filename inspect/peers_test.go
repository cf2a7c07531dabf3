package inspect_test

import (
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/inspect"
	"github.com/geoparq/geoparq/internal/testenv"
)

// queryOverHTTP has pyarrow choose the row groups and the ranges. The class only turns its reads into requests.
const queryOverHTTP = `
import http.client, io, os, pyarrow.compute as pc, pyarrow.dataset as ds

class Remote(io.RawIOBase):
    def __init__(self, address: str, size: int) -> None:
        self.server, self.size, self.at = http.client.HTTPConnection(address), size, 0
    def readable(self) -> bool:
        return True
    def tell(self) -> int:
        return self.at
    def seek(self, offset: int, whence: int = 0) -> int:
        self.at = offset + (0, self.at, self.size)[whence]
        return self.at
    def read(self, count: int) -> bytes:
        self.server.request("GET", "/", headers={"Range": f"bytes={self.at}-{self.at + count - 1}"})
        self.at += count
        return self.server.getresponse().read()

x0, y0, x1, y1 = map(float, sys.argv[3].split())
box = lambda corner: pc.field("bbox", corner)
meets = (box("xmin") <= x1) & (box("xmax") >= x0) & (box("ymin") <= y1) & (box("ymax") >= y0)
fragment = ds.ParquetFileFormat().make_fragment(pyarrow.PythonFile(Remote(sys.argv[1], int(sys.argv[2])), mode="r"))
print(fragment.to_table(filter=meets).num_rows, flush=True)
os._exit(0)  # an Arrow thread that frees a Python file while the interpreter shuts down can abort it
`

type countingWriter struct {
	http.ResponseWriter
	sent *atomic.Int64
}

func (w countingWriter) Write(b []byte) (int, error) {
	w.sent.Add(int64(len(b)))
	return w.ResponseWriter.Write(b)
}

func TestARealReaderFetchesWhatIsPredicted(t *testing.T) {
	testenv.Python(t, "pyarrow", "")
	written := writeParcels(t, 400_000, "address", convert.Options{RowGroupRows: 20_000})
	var sent atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeFile(countingWriter{w, &sent}, r, written.Output)
	}))
	defer server.Close()
	for _, side := range []float64{0.5, 3, 10} {
		w := geo.Box{XMin: -97, YMin: 36, XMax: -97 + side, YMax: 36 + side}
		predicted := must(inspect.Run(t.Context(), written.Output, inspect.Options{BBox: &w})).Query
		sent.Store(0)
		rows := testenv.Python(t, "pyarrow", queryOverHTTP, server.Listener.Addr().String(),
			strconv.FormatInt(written.Bytes, 10), fmt.Sprint(w.XMin, w.YMin, w.XMax, w.YMax))
		off := float64(predicted.Bytes)/float64(sent.Load()) - 1
		t.Logf("predicted %+v, fetched %d: %+.2f%%", *predicted, sent.Load(), 100*off)
		if math.Abs(off) > 0.05 || predicted.RowGroups == written.RowGroups || strings.TrimSpace(string(rows)) == "0" {
			t.Errorf("a window of %v degrees found %s rows", side, rows)
		}
	}
}
