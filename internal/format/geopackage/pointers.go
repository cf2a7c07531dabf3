package geopackage

import (
	"unsafe"

	"modernc.org/libc"
)

// fromC returns the value at an address in SQLite's memory.
func fromC[T any](address uintptr) *T {
	var value T
	memory := libc.GoBytes(address, int(unsafe.Sizeof(value)))
	return (*T)(unsafe.Pointer(&memory[0]))
}

// cFunc returns a function as the translated C takes it, which is the word that Go holds it in.
// It must be no closure, because the garbage collector does not see that word.
func cFunc[F any](f F) uintptr { return *(*uintptr)(unsafe.Pointer(&f)) }

// goFunc is the reverse of [cFunc].
func goFunc[F any](word uintptr) F { return *(*F)(unsafe.Pointer(&word)) }
