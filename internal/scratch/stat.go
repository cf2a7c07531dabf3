package scratch

import "io/fs"

// Stat describes the file. By this method the GeoPackage reader knows a copy that is already on local disk.
func (f *File) Stat() (fs.FileInfo, error) {
	info, err := f.file.Stat()
	return info, explain(f.dir, err)
}
