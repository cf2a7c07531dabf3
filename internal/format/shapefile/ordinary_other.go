//go:build !amd64 || purego

package shapefile

func writeOrdinary(cells, record []byte, fields []field) (size, count int) {
	return writeOrdinaryPortably(cells, record, fields)
}
