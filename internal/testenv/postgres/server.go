// Package postgres runs throwaway PostGIS clusters on loopback, for tests and the benchmark.
package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
)

// ErrMissing says that the server cannot run here.
var ErrMissing = errors.New("PostgreSQL with PostGIS is not installed (on Debian, postgresql-15-postgis-3)")

// Server is a running cluster. Its superuser is postgres, and each new database has PostGIS.
type Server struct {
	Port     int
	Password string

	bin, dir string
	flags    []string // besides those of every server
	account  *syscall.SysProcAttr
	process  *os.Process
	exited   chan struct{}
}

// Start makes a cluster in a temporary folder, and starts it on a free port.
func Start(ctx context.Context) (*Server, error) {
	return launch(ctx, rand.Text(), func(s *Server) error {
		if err := os.WriteFile(filepath.Join(s.dir, "password"), []byte(s.Password), 0o644); err != nil {
			return err
		}
		err := s.run(ctx, "initdb", "-D", "data", "-U", "postgres",
			"-A", "scram-sha-256", "--pwfile=password", "-E", "UTF8", "--no-locale", "--no-sync")
		if err != nil {
			return err
		}
		if err := s.serve(ctx); err != nil {
			return err
		}
		return s.Exec(ctx, "template1", "CREATE EXTENSION postgis")
	})
}

// Standby starts a hot standby of the server.
func (s *Server) Standby(ctx context.Context) (*Server, error) {
	return s.standby(ctx, func(*Server) error { return nil })
}

// StandbyWithTLS starts one that offers TLS 1.2 and no later version, given its certificate and key in PEM form.
func (s *Server) StandbyWithTLS(ctx context.Context, certificateAndKey string) (*Server, error) {
	return s.standby(ctx, func(standby *Server) error {
		path := filepath.Join(standby.dir, "server.pem")
		if err := os.WriteFile(path, []byte(certificateAndKey), 0o600); err != nil {
			return err
		}
		standby.flags = []string{
			"--ssl=on", "--ssl_cert_file=" + path, "--ssl_key_file=" + path, "--ssl_max_protocol_version=TLSv1.2",
		}
		_, err := accountFor(path)
		return err
	})
}

func (s *Server) standby(ctx context.Context, configure func(*Server) error) (*Server, error) {
	return launch(ctx, s.Password, func(standby *Server) error {
		err := standby.run(ctx, "pg_basebackup", "-D", "data", "-d", s.URL("postgres"),
			"--write-recovery-conf", "--checkpoint=fast", "--no-sync", "--no-manifest")
		if err != nil {
			return err
		}
		if err := configure(standby); err != nil {
			return err
		}
		return standby.serve(ctx)
	})
}

func launch(ctx context.Context, password string, start func(*Server) error) (_ *Server, err error) {
	s := &Server{Password: password}
	if s.bin, err = Binaries(); err != nil {
		return nil, err
	}
	if s.dir, err = os.MkdirTemp("", "geoparq-postgres-"); err != nil {
		return nil, err
	}
	if s.account, err = accountFor(s.dir); err == nil {
		err = start(s)
	}
	if err != nil {
		s.Stop()
		return nil, errors.Join(err, ctx.Err())
	}
	return s, nil
}

// Binaries finds the newest of Debian's servers that has PostGIS. They are not on PATH.
func Binaries() (string, error) {
	controls, _ := filepath.Glob("/usr/share/postgresql/*/extension/postgis.control")
	if len(controls) == 0 {
		return "", ErrMissing
	}
	version := filepath.Base(filepath.Dir(filepath.Dir(controls[len(controls)-1])))
	return filepath.Join("/usr/lib/postgresql", version, "bin"), nil
}

// command leaves out the caller's environment, whose PG* variables describe other servers.
func (s *Server) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(s.bin, program), args...)
	cmd.Dir = s.dir
	cmd.Env = []string{"TZ=UTC"}
	cmd.SysProcAttr = s.account
	return cmd
}

func (s *Server) run(ctx context.Context, program string, args ...string) error {
	if out, err := s.command(ctx, program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, out)
	}
	return nil
}

func (s *Server) serve(ctx context.Context) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.Port = listener.Addr().(*net.TCPAddr).Port
	listener.Close()
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := s.command(context.WithoutCancel(ctx), "postgres", "-D", "data",
		"-h", "127.0.0.1", "-p", strconv.Itoa(s.Port), "--unix_socket_directories=",
		"--fsync=off", "--autovacuum=off")
	cmd.Args = append(cmd.Args, s.flags...)
	cmd.Stderr = log
	if err := cmd.Start(); err != nil {
		return err
	}
	s.process = cmd.Process
	s.exited = make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(s.exited)
	}()
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for {
		if err = s.Exec(ctx, "postgres", "SELECT"); err == nil {
			return nil
		}
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-s.exited:
		case <-ctx.Done():
		}
		text, _ := os.ReadFile(log.Name())
		return fmt.Errorf("the server did not start: %w\n%s", err, text)
	}
}

// Stop ends the server at once, and deletes its files. It may be called again.
func (s *Server) Stop() {
	if s.process != nil {
		_ = s.process.Signal(syscall.SIGQUIT)
		<-s.exited
	}
	os.RemoveAll(s.dir)
}

// URL is the superuser's way into a database.
func (s *Server) URL(database string) string { return s.URLFor("postgres", s.Password, database) }

// URLFor is a role's way into a database. Nothing in it is escaped.
func (s *Server) URLFor(role, password, database string) string {
	return fmt.Sprintf("postgresql://%s:%s@127.0.0.1:%d/%s", role, password, s.Port, database)
}

// Exec runs statements in a database, over a connection of their own.
func (s *Server) Exec(ctx context.Context, database, sql string) error {
	conn, err := pgx.Connect(ctx, s.URL(database))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, sql)
	return err
}
