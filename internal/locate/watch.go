package locate

import (
	"context"
	"slices"

	"github.com/geoparq/geoparq/internal/store"
	"github.com/geoparq/geoparq/internal/store/driver"
)

// Watch notes the versions of the stored file at an address and of its siblings.
// The result fails if any of them has since been changed, so that its readers may have seen two versions.
func (l Locator) Watch(ctx context.Context, a Address) (check func(context.Context) error, err error) {
	in, err := l.Reopen(ctx, a)
	if err != nil {
		return nil, err
	}
	locations := []string{a.Origin}
	for _, extension := range in.Kind.Siblings {
		sibling, err := in.File.Sibling(ctx, extension)
		if err != nil {
			return nil, err
		} else if sibling != nil {
			locations = append(locations, sibling.location)
		}
	}
	before, err := versionsOf(ctx, locations)
	return func(ctx context.Context) error {
		after, err := versionsOf(ctx, locations)
		if err == nil && !slices.Equal(after, before) {
			return errChanged
		}
		return err
	}, err
}

func versionsOf(ctx context.Context, locations []string) (_ []driver.Version, err error) {
	versions := make([]driver.Version, len(locations))
	for i, location := range locations {
		if versions[i], err = store.VersionOf(ctx, location); err != nil {
			return nil, err
		}
	}
	return versions, nil
}
