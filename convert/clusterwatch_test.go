package convert_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jonas-p/go-shp"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/internal/store"
	"github.com/geoparq/geoparq/internal/testenv/clouds"
)

// meddlingEngine lets an input be replaced after the first task has dealt its rows.
type meddlingEngine struct {
	localEngine
	replace func()
}

func (e *meddlingEngine) Map(ctx context.Context, shared []byte, tasks [][]byte, _ func(int)) ([][]byte, error) {
	return e.localEngine.Map(ctx, shared, tasks, func(done int) {
		if done == 1 && stepOf(shared, tasks[0]).IsDeal() {
			e.replace()
		}
	})
}

func TestClusterRefusesAnInputThatIsReplacedByOneOfItsSize(t *testing.T) {
	before := countedShapes(t, shp.POINT, nil)
	after := countedShapes(t, shp.POINT, func(_ *[]byte, record func(int) []byte) { copy(record(199), "         7") })
	for name, folderOf := range map[string]func(*testing.T) string{
		"local":  func(t *testing.T) string { return t.TempDir() },
		"bucket": func(t *testing.T) string { return clouds.New(t, "gs").URL("in") },
	} {
		t.Run(name, func(t *testing.T) {
			folder := folderOf(t)
			put := func(name, content string) {
				must(0, store.Put(t.Context(), folder+"/"+name, []byte(content), store.CreateOptions{Overwrite: true}))
			}
			for name, content := range before {
				put(name, content)
			}
			if !store.IsRemote(folder) { // a file system may keep its times in whole seconds
				must(0, os.Chtimes(filepath.Join(folder, "in.dbf"), time.Time{}, time.Now().Add(-time.Hour)))
			}
			engine := &meddlingEngine{replace: func() { put("in.dbf", after["in.dbf"]) }}
			output := t.TempDir()
			options := convert.Options{Cluster: fineCluster(engine), MaxFileBytes: 1 << 20}
			_, err := convert.Run(t.Context(), convert.From(folder+"/in.shp"), filepath.Join(output, "out"), options)
			if err == nil || !strings.Contains(err.Error(), "in.shp: it has changed since the job began") {
				t.Errorf("it gave %v", err)
			}
			if left := must(os.ReadDir(output)); len(left) > 0 {
				t.Errorf("it left %v", left)
			}
		})
	}
}
