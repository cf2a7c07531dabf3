package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/geoparq/geoparq/fixtures"
)

type writer func(path string, rows int, seed uint64) error

func zipped(writeShapefile writer) writer { return viaShapefile(writeShapefile, fixtures.ZipShapefile) }

func gzipped(write writer) writer {
	return func(path string, rows int, seed uint64) error {
		plain := strings.TrimSuffix(path, ".gz")
		if err := write(plain, rows, seed); err != nil {
			return err
		}
		return errors.Join(fixtures.Gzip(plain, path), os.Remove(plain))
	}
}

// byGDAL has ogr2ogr turn a shapefile into the format that the job's extension names.
func byGDAL(writeShapefile writer, flags ...string) writer {
	return viaShapefile(writeShapefile, func(shp, path string) error {
		command := exec.Command("ogr2ogr", append([]string{path, shp}, flags...)...)
		if output, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("making the input: %w\n%s", err, output)
		}
		return nil
	})
}

func viaShapefile(writeShapefile writer, repack func(shp, path string) error) writer {
	return func(path string, rows int, seed uint64) error {
		loose, err := os.MkdirTemp(filepath.Dir(path), "loose-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(loose)
		shp := filepath.Join(loose, "layer.shp")
		if err := writeShapefile(shp, rows, seed); err != nil {
			return err
		}
		return repack(shp, path)
	}
}

// open returns where the tools find the job's input, until release is called.
func (j job) open(ctx context.Context, s settings) (location string, release func(), err error) {
	if j.format == postGIS {
		return serveParcels(ctx, j.data.count(s), s.seed)
	}
	location, err = j.input(s)
	return location, func() {}, err
}

// input returns the path of the job's input, which is generated unless the folder already has it.
func (j job) input(s settings) (string, error) {
	if j.file != "" {
		return j.file, warm(j.file)
	}
	rows := j.data.count(s)
	path := filepath.Join(s.dir, fmt.Sprintf("%s-%d-%d.%s", j.data.name, rows, s.seed, j.format))
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		log.Print("generating ", path)
		if err := publish(path, func(draft string) error { return j.write(draft, rows, s.seed) }); err != nil {
			return "", err
		}
	}
	return path, warm(path)
}

// publish moves a file into place after its sidecars, so that an interrupted run leaves no half-written input.
func publish(path string, write func(draft string) error) error {
	dir, name := filepath.Split(path)
	drafts := filepath.Join(dir, "drafts")
	if err := errors.Join(os.RemoveAll(drafts), os.MkdirAll(drafts, 0o777)); err != nil {
		return err
	}
	defer os.RemoveAll(drafts)
	if err := write(filepath.Join(drafts, name)); err != nil {
		return err
	}
	files, err := os.ReadDir(drafts)
	if err != nil {
		return err
	}
	for _, f := range files {
		if f.Name() == name {
			continue
		}
		if err := os.Rename(filepath.Join(drafts, f.Name()), filepath.Join(dir, f.Name())); err != nil {
			return err
		}
	}
	return os.Rename(filepath.Join(drafts, name), path)
}

// warm reads the input once, so that the first tool does not pay for filling the page cache.
func warm(path string) error {
	paths := filesOf(path)
	if parts, err := os.ReadDir(path); err == nil {
		paths = nil
		for _, part := range parts {
			paths = append(paths, filepath.Join(path, part.Name()))
		}
	}
	for _, p := range paths {
		f, err := os.Open(p)
		if p != path && errors.Is(err, os.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		_, err = io.Copy(io.Discard, f)
		if err = errors.Join(err, f.Close()); err != nil {
			return err
		}
	}
	return nil
}

// filesOf returns a path, and those of the sidecars that a shapefile may have.
func filesOf(path string) []string {
	if stem, ok := strings.CutSuffix(path, ".shp"); ok {
		return []string{path, stem + ".shx", stem + ".dbf", stem + ".prj", stem + ".cpg"}
	}
	return []string{path}
}
