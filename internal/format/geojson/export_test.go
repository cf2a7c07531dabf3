package geojson

// FormatWithChunks is Format with chunks of another size.
var FormatWithChunks = format
