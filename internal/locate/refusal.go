package locate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/geoparq/geoparq/internal/suggest"
)

// throughGeoPackage has ogr2ogr write the one format that holds every layer, type, curve and CRS, and that every
// build of GDAL has. The settings let it go to a pipe, and stop GDAL from looking for sidecars there.
const throughGeoPackage = "-q -f GPKG --config CPL_VSIL_USE_TEMP_FILE_FOR_RANDOM_WRITE FORCED " +
	"--config GDAL_PAM_ENABLED NO /vsistdout/out.gpkg"

// throughCSV is for a spreadsheet, whose coordinates are then found as in any CSV. As text, numbers keep every digit.
const throughCSV = "-f CSV --config OGR_%[1]s_HEADERS FORCE --config OGR_%[1]s_FIELD_TYPES STRING /vsistdout/"

// refusal names the format of a file, and ends with a line of shell that converts it.
func (f *foreignFormat) refusal(file *File) error {
	subject, source := "it", file.gdalPath
	if file.Path != "" && !isGeodatabaseItself(file) {
		subject = suggest.Quote(wholeDatabase(file.Path))
	}
	if f.extensions[0] == geodatabaseExtension {
		source = wholeDatabase(source)
	}
	advice := "convert it through GDAL"
	if !f.opensAs(source) {
		source = "in" + f.extensions[0]
		advice = fmt.Sprintf("save it, unpacked, as %s and %s", source, advice)
	}
	output := throughGeoPackage
	if f.sheetDriver != "" {
		output = fmt.Sprintf(throughCSV, f.sheetDriver)
		advice += " (of several sheets, name one after the file)"
	}
	arguments := strings.TrimSpace(f.arguments + " " + output)
	return fmt.Errorf("%s is %s, which geoparq does not read; %s: ogr2ogr %s %s | geoparq convert - out.parquet",
		subject, f.name, advice, arguments, shellPath(source))
}

// opensAs reports whether GDAL would open a file of this format by a path, and a message can show that path.
func (f *foreignFormat) opensAs(source string) bool {
	if source == "" || suggest.Line(source) != source {
		return false
	}
	if f.extensions[0] == geodatabaseExtension {
		return extensionOf(source) == geodatabaseExtension
	}
	return !f.needsExtension || slices.Contains(f.extensions, extensionOf(source))
}

var plainWord = regexp.MustCompile(`^[\w./-]+$`)

// shellPath returns a path as one word of a POSIX shell, which ogr2ogr takes for no option and no file of options.
func shellPath(name string) string {
	if strings.HasPrefix(name, "-") || strings.HasPrefix(name, "@") {
		name = "./" + name
	}
	if plainWord.MatchString(name) {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}
