package celltext

import (
	"encoding/hex"
	"encoding/json"

	"github.com/geoparq/geoparq/geo"
)

// Describe shows the cells of a bad row as a JSON object of strings, for formats whose
// rows have no readable form of their own. Geometries and other binary values are in hexadecimal.
func Describe(columns []geo.Column, cells geo.Cells) []byte {
	values := make(map[string]*string, len(columns))
	for _, c := range columns {
		var value []byte
		switch value, cells = cells.Next(); {
		case value == nil:
			values[c.Name] = nil
		case c.Fits != 0:
			values[c.Name] = new(string(value))
		case c.Type >= geo.Binary:
			values[c.Name] = new(hex.EncodeToString(value))
		default:
			values[c.Name] = new(string(AppendText(nil, c.Type, value)))
		}
	}
	text, _ := json.Marshal(values) // strings always encode
	return text
}
