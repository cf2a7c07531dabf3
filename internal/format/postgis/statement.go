package postgis

import (
	"context"
	"fmt"
	"strings"
)

// planStatement builds the SELECT. It has no ORDER BY: sorting is no work for a production server.
func (e *export) planStatement(ctx context.Context, from string, fields int) error {
	var expressions, aliases []string
	for _, c := range e.columns {
		expressions = append(expressions, c.expression)
	}
	if e.table == nil && e.Where == "" {
		for i := range fields {
			aliases = append(aliases, e.reference(i, ""))
		}
		from += "(" + strings.Join(aliases, ", ") + ")"
	}
	conditions := []string{"true"}
	if e.Where != "" {
		// It must be whole without the brackets, or it could close them.
		if _, err := e.leader.describe(ctx, "SELECT FROM "+from+" WHERE "+e.Where); err != nil {
			return fmt.Errorf("Options.PostGIS.Where: %w", err)
		}
		conditions = append(conditions, "(\n"+e.Where+"\n)")
	}
	if e.feed.BBox != nil {
		conditions = append(conditions, e.window(*e.feed.BBox))
		if e.ToCRS != "" { // the server's test is then the exact one
			if err := e.checkStoredWindow(ctx, *e.feed.BBox); err != nil {
				return err
			}
			e.feed.BBox = nil
		}
	}
	e.selection = "SELECT " + strings.Join(expressions, ", ") +
		" FROM " + from +
		" WHERE " + strings.Join(conditions, " AND ")
	_, err := e.leader.describe(ctx, e.selection)
	return err
}
