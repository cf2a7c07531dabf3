package postgis

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"
)

// rowSecurity returns the statement that lets policies filter rows, or else makes a query that one would filter fail.
// The server then looks through views, subqueries and functions itself, as it does for pg_dump.
func rowSecurity(accepted bool) string {
	return fmt.Sprintf("SET LOCAL row_security = %t", accepted)
}

// explainRowSecurity adds the remedy to the server's refusal. It goes by the routine, since messages are translated.
func explainRowSecurity(err error) error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Routine == "check_enable_rls" {
		return fmt.Errorf("row-level security may hide rows from this role: %w; use a role with BYPASSRLS, "+
			"or pass Options.PostGIS.RowSecurity to export only the rows that the policy shows", refusal)
	}
	return err
}

// underPolicies runs a look-up in spatial_ref_sys, on which hosted services often have a policy.
// A definition that it hides is an error anyway. After the transaction, the role's own setting holds.
func (e *export) underPolicies(ctx context.Context, lookUp func() error) error {
	if err := e.leader.run(ctx, rowSecurity(true)); err != nil {
		return err
	}
	if err := lookUp(); err != nil {
		return err
	}
	return e.leader.run(ctx, rowSecurity(e.RowSecurity))
}
