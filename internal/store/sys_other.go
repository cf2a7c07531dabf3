//go:build !linux

package store

import "os"

func startWriteback(*os.File, int64, int64) {}

func isOnExt4(*os.File) bool { return false }

func allocate(*os.File, int64, int64) {}

func dropFromCache(*os.File, int64, int64) {}
