//go:build !linux

package store

import "os"

// accessLists stands for access control lists, which are kept only on Linux.
type accessLists struct{}

func readAccessLists(string) accessLists { return accessLists{} }

func (accessLists) giveTo(*os.File) error { return nil }
