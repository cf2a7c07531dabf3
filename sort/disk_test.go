package sort

import (
	"errors"
	"testing"
)

// The scratch file has no name, so only a test inside the package can damage it.
func TestDamagedSpillIsNoticed(t *testing.T) {
	d, err := newDisk(t.TempDir(), 2, annex{})
	if err != nil {
		t.Fatal(err)
	}
	defer d.close()
	data := make([]byte, 3*blockSize)
	s := (&bucket{disk: d}).reserve(len(data), 1)
	if err := errors.Join(d.write(s, data), d.read(s, data, false)); err != nil {
		t.Fatal(err)
	}
	if _, err := d.stripes[0].WriteAt([]byte{1}, blockSize+5); err != nil {
		t.Fatal(err)
	}
	if err := d.read(s, data, true); !errors.Is(err, errSpillDamaged) {
		t.Errorf("got %v", err)
	}
}
