package store

import (
	"context"
	"os"
	"strconv"

	"github.com/geoparq/geoparq/internal/store/driver"
)

// VersionOf returns what tells a file from one that replaces it. For a local one, that holds only on this machine.
func VersionOf(ctx context.Context, location string) (driver.Version, error) {
	if IsRemote(location) {
		g, err := TakeGlimpse(ctx, location, neitherEnd)
		if err != nil {
			return driver.Version{}, err
		}
		return g.key.version, nil
	}
	info, err := os.Stat(location)
	if err != nil {
		return driver.Version{}, err
	}
	return driver.Version{Size: info.Size(), Tag: strconv.FormatInt(info.ModTime().UnixNano(), 10)}, nil
}
