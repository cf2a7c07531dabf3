package sort

import (
	"errors"
	"testing"
)

// The scratch file has no name, so only a test inside the package can damage it.
func TestDamagedSpillIsNoticed(t *testing.T) {
	d, err := newDisk(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer d.file.Close()
	data := make([]byte, 3*blockSize)
	s := (&bucket{disk: d}).reserve(len(data), 1)
	if err := errors.Join(d.write(s, data), d.read(s, data, false)); err != nil {
		t.Fatal(err)
	}
	if _, err := d.file.WriteAt([]byte{1}, 2*blockSize+5); err != nil {
		t.Fatal(err)
	}
	if err := d.read(s, data, true); !errors.Is(err, errSpillDamaged) {
		t.Errorf("got %v", err)
	}
}
