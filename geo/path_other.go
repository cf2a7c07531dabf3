//go:build !amd64 || purego

package geo

func planarBox(coords []byte, stride int) Box { return portableBox(coords, stride) }

func twiceArea(coords []byte, stride int) float64 { return portableTwiceArea(coords, stride) }
