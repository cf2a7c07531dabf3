package locate

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/geoparq/geoparq/internal/suggest"
)

var (
	// dataExtensions mark data in a format, or a packing, that no [Kind] claims and [foreignFormats] does not list.
	dataExtensions = strings.Fields(`
		.7z .accdb .arrow .avro .bz2 .dbf .duckdb .dwg .e00 .feather .gz .h5 .json .las .laz .mbtiles .mdb .mvt
		.nc .orc .pbf .pmtiles .rar .sql .tar .tgz .tif .tiff .txt .vrt .wkb .wkt .xlsb .xml .xz .zip .zst`)
	// sidecarExtensions mark what describes, indexes or styles the file of the same name.
	sidecarExtensions = strings.Fields(`
		.aih .ain .atx .cpg .crc .cst .csvt .fbn .fbx .fix .gpkg-shm .gpkg-wal .ixs .lock .lyr .lyrx .md5 .mxs
		.prj .qix .qmd .qml .qpj .sbn .sbx .sha256 .shx .sld`)
	documentExtensions = strings.Fields(".doc .docx .htm .html .jpeg .jpg .md .pdf .png .rtf .svg")
	backupExtensions   = strings.Fields(".backup .bak .copy .old .orig .part .partial .temp .tmp")

	documentName = regexp.MustCompile(`(?i)(^|[._ -])(read_?me|licen[cs]e|copyright|notice|version)(\.txt)?$`)
)

// IsDataExtension reports whether a lower-case extension is that of well-known data which no [Kind] claims.
func IsDataExtension(extension string) bool {
	return slices.Contains(dataExtensions, extension) || foreignByExtension(extension) != nil
}

// IsCompanionExtension reports whether it is that of a sidecar or a document.
func IsCompanionExtension(extension string) bool {
	return slices.Contains(sidecarExtensions, extension) || slices.Contains(documentExtensions, extension)
}

func isDocument(f *File) bool { return documentName.MatchString(path.Base(f.Path)) }

func isBackup(f *File) bool {
	return slices.Contains(backupExtensions, f.extension) || strings.HasSuffix(f.Path, "~") ||
		strings.HasSuffix(f.Path, "_COPYING_")
}

// isCompanion spots the files that lie beside data and hold no rows, such as Spark's _SUCCESS and _metadata.
func isCompanion(f *File) bool {
	name := strings.ToLower(path.Base(f.Path))
	return IsCompanionExtension(f.extension) || isDocument(f) || isHidden(f.Path) ||
		strings.HasPrefix(name, "_") && f.extension == "" ||
		strings.Contains(name, ".shp.") && f.extension == ".xml" ||
		name == "thumbs.db" || name == "desktop.ini"
}

// passedOver returns the paths of the files that may hold data and were not chosen.
func (l Locator) passedOver(files, chosen []*File) (paths []string) {
	read := map[string]bool{}
	for _, f := range chosen {
		read[strings.ToLower(f.Path)] = true
	}
	for _, f := range files {
		name := strings.ToLower(f.Path)
		stem := strings.TrimSuffix(name, f.extension)
		isResourceFork := strings.HasPrefix(path.Base(name), "._")
		isHiddenData := isHidden(f.Path) && l.byExtension(f.extension) != nil && !isResourceFork
		isOwnTable := read[stem+".shp"] && (f.extension == ".dbf" || f.extension == ".xml")
		if read[name] || f.Size == 0 || isOwnTable || isCompanion(f) && !isHiddenData {
			continue
		}
		paths = append(paths, wholeDatabase(f.Path))
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

var geodatabase = regexp.MustCompile(`(?i)^(.*\.gdb)/.*`)

// wholeDatabase returns the folder of a file geodatabase for any of its many files.
func wholeDatabase(file string) string { return geodatabase.ReplaceAllString(file, "$1") }

func (l Locator) notePassedOver(files, chosen []*File) {
	if paths := l.passedOver(files, chosen); len(paths) > 0 {
		l.note("it also holds %s, which may be data and was not read", suggest.List(paths))
	}
}

func (l Locator) nothingToRead(ctx context.Context, files []*File) error {
	file, foreign := l.firstForeign(ctx, files)
	paths := l.passedOver(files, nil)
	if foreign != nil && (len(paths) == 1 || isGeodatabaseItself(file)) {
		return foreign.refusal(file)
	}
	text := "it holds no file in a format that geoparq reads: " + l.formatNames()
	if len(paths) > 0 {
		text += "; it holds " + suggest.List(paths)
	}
	if foreign != nil {
		return fmt.Errorf("%s; %w", text, foreign.refusal(file))
	}
	return errors.New(text)
}

// isGeodatabaseItself reports whether a file shows the folder or archive in which it was found to be a geodatabase.
func isGeodatabaseItself(f *File) bool { return f.extension == ".gdbtable" && path.Dir(f.Path) == "." }
