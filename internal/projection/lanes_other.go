//go:build !amd64 || purego

package projection

func (*series) applyInLanes([]Point) (done int)               { return 0 }
func (*move) applyInLanes([]Point) (done int)                 { return 0 }
func isometricsInLanes([]Point) (done int)                    { return 0 }
func (*transverseMercator) forwardInLanes([]Point) (done int) { return 0 }
func (*transverseMercator) inverseInLanes([]Point) (done int) { return 0 }
