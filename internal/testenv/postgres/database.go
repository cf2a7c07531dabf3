package postgres

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/geoparq/geoparq/internal/testenv"
)

// Shared is one server for many tests, which starts when the first of them needs it.
type Shared struct {
	mutex     sync.Mutex
	server    *Server
	err       error
	databases int
}

// Stop ends the server, if it was started.
func (s *Shared) Stop() {
	if s.server != nil {
		s.server.Stop()
	}
}

// Database makes a database for one test, and runs the statements in it.
func (s *Shared) Database(t testing.TB, setup string) *Database {
	t.Helper()
	s.mutex.Lock()
	if s.server == nil && s.err == nil {
		forgetOtherServers()
		s.server, s.err = Start(context.Background())
	}
	s.databases++
	d := &Database{Server: s.server, Name: fmt.Sprint("test", s.databases), t: t}
	err := s.err
	s.mutex.Unlock()
	if errors.Is(err, ErrMissing) {
		testenv.Missing(t, "%v", err)
	}
	d.check(err)
	d.check(d.Server.Exec(t.Context(), "postgres", "CREATE DATABASE "+d.Name))
	d.URL = d.Server.URL(d.Name)
	d = d.Session()
	d.Exec(setup)
	return d
}

// forgetOtherServers keeps the developer's own settings from steering a test.
func forgetOtherServers() {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "PG") {
			os.Unsetenv(name)
		}
	}
}

// Database is a superuser's connection to a test's database. Its methods fail the test on any error.
type Database struct {
	Server    *Server
	Name, URL string
	Conn      *pgx.Conn

	t testing.TB
}

// Session returns another connection to the database, which closes with the test.
func (d Database) Session() *Database {
	d.t.Helper()
	conn, err := pgx.Connect(d.t.Context(), d.URL)
	d.check(err)
	d.t.Cleanup(func() { conn.Close(context.Background()) })
	d.Conn = conn
	return &d
}

// Exec runs statements.
func (d *Database) Exec(sql string) {
	d.t.Helper()
	_, err := d.Conn.Exec(d.t.Context(), sql)
	d.check(err)
}

// Text returns the one column of a query, in the server's text form.
func (d *Database) Text(sql string) (values []string) {
	d.t.Helper()
	result := d.Conn.PgConn().ExecParams(d.t.Context(), sql, nil, nil, nil, nil).Read()
	d.check(result.Err)
	for _, row := range result.Rows {
		values = append(values, string(row[0]))
	}
	return values
}

// Exports is the FROM and WHERE that find geoparq's connections to the database.
const Exports = " FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'geoparq' "

// Await waits until a condition holds.
func (d *Database) Await(condition string) {
	d.t.Helper()
	deadline := time.Now().Add(30 * time.Second)
	for d.Text("SELECT " + condition)[0] != "t" {
		if time.Now().After(deadline) {
			d.t.Fatalf("this never held: %s", condition)
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func (d *Database) check(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}
