package sort

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// allocate asks for huge pages, which make fresh memory cheaper to touch and shuffled rows cheaper to fetch.
func allocate[T any](n int) []T {
	const hugePage = 2 << 20
	s := make([]T, n)
	if size := n * int(unsafe.Sizeof(s[0])); size >= 2*hugePage {
		memory := unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), size)
		_ = unix.Madvise(memory, unix.MADV_HUGEPAGE)
	}
	return s
}
