package csv

// FormatWithChunks is [Format] with chunks of another size, so that small inputs have many.
var FormatWithChunks = format
