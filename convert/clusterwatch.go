package convert

import (
	"context"
	"fmt"

	"github.com/geoparq/geoparq/internal/locate"
	"github.com/geoparq/geoparq/internal/parallel"
)

// watchedAtOnce is how many inputs are asked about side by side. In a bucket, each takes a request.
const watchedAtOnce = 32

// watchDivided returns a check that no input of several splits has changed, since each task opens it for itself.
// An input of one split needs none: its rows all come from one reading.
func (c *coordinator) watchDivided(ctx context.Context) (check func() error, err error) {
	var divided []locate.Address
	for _, task := range c.tasks {
		for _, s := range task.Splits {
			if s.Index == 1 {
				divided = append(divided, s.Address)
			}
		}
	}
	forEach := func(do func(i int) error) error {
		return parallel.For(watchedAtOnce, len(divided), func(i int) error {
			if err := do(i); err != nil {
				return fmt.Errorf("%s: %w", divided[i].Name, err)
			}
			return nil
		})
	}
	locator, checks := c.newLocator(), make([]func(context.Context) error, len(divided))
	err = forEach(func(i int) (err error) {
		checks[i], err = locator.Watch(ctx, divided[i])
		return err
	})
	return func() error {
		return forEach(func(i int) error { return checks[i](ctx) })
	}, err
}
