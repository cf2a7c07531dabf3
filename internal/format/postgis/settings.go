package postgis

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// clientSetting is a setting for the client that pgconn does not know.
// pgconn would overlook its variable, and pass its keyword on for the server to refuse.
type clientSetting struct {
	keyword  string
	variable string
	// remedy is set if the setting is refused, unless its value is one of the harmless ones.
	remedy   string
	harmless []string
}

const usePassword = "log in with a password or a client certificate"

var clientSettings = []clientSetting{
	{keyword: "fallback_application_name"},
	{keyword: "keepalives"},
	{keyword: "keepalives_idle"},
	{keyword: "keepalives_interval"},
	{keyword: "keepalives_count"},
	{keyword: "tcp_user_timeout"},
	{keyword: "requirepeer", variable: "PGREQUIREPEER"},
	{keyword: "requiressl", variable: "PGREQUIRESSL"},
	{keyword: "sslcrl", variable: "PGSSLCRL"},
	{keyword: "sslcrldir", variable: "PGSSLCRLDIR"},
	{keyword: "ssl_min_protocol_version", variable: "PGSSLMINPROTOCOLVERSION"},
	{keyword: "ssl_max_protocol_version", variable: "PGSSLMAXPROTOCOLVERSION"},
	{keyword: "sslcompression"}, // only a wish, which libpq and servers no longer grant either

	// An address that a Go program shares may tune pgx's named statements, and none is used here.
	{keyword: "default_query_exec_mode"},
	{keyword: "statement_cache_capacity"},
	{keyword: "description_cache_capacity"},

	{keyword: "hostaddr", variable: "PGHOSTADDR", remedy: "use host"},
	{keyword: "gssencmode", variable: "PGGSSENCMODE", remedy: "use sslmode", harmless: []string{"disable", "prefer"}},
	{keyword: "gssdelegation", variable: "PGGSSDELEGATION", remedy: usePassword, harmless: []string{"0"}},
	{keyword: "gsslib", variable: "PGGSSLIB", remedy: usePassword},
	{keyword: "scram_client_key", remedy: usePassword},
	{keyword: "scram_server_key", remedy: usePassword},
	{keyword: "oauth_issuer", remedy: usePassword},
	{keyword: "oauth_client_id", remedy: usePassword},
	{keyword: "oauth_client_secret", remedy: usePassword},
	{keyword: "oauth_scope", remedy: usePassword},
	{keyword: "oauth_ca_file", remedy: usePassword},
	{keyword: "sslkeylogfile", remedy: "leave it out"},
	{keyword: "replication", remedy: "leave it out", harmless: []string{"0", "off", "false", "no"}},
	{
		keyword:  "load_balance_hosts",
		variable: "PGLOADBALANCEHOSTS",
		remedy:   "set it to disable, since one server holds the snapshot",
		harmless: []string{"disable"},
	},
}

// given is what the user set a client setting to.
type given struct {
	name  string // the keyword, or the variable if the value comes from there
	value string
}

// applyClientSettings honours or refuses each of clientSettings. A refusal shows no value, since some are secrets.
func applyClientSettings(config *pgconn.Config) error {
	settings := map[string]given{}
	for _, s := range clientSettings {
		g := s.take(config.RuntimeParams)
		if s.remedy != "" && g.value != "" && !slices.Contains(s.harmless, g.value) {
			return s.refusal(g)
		}
		settings[s.keyword] = g
	}
	if fallback := settings["fallback_application_name"].value; fallback != "" {
		config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], fallback)
	}
	return cmp.Or(checkTransports(config, settings), configureTLS(config, settings), configureTCP(config, settings))
}

// take removes the setting from those that the address and the service file give, which outrank its variable.
func (s clientSetting) take(settings map[string]string) given {
	value, found := settings[s.keyword]
	delete(settings, s.keyword)
	if found || s.variable == "" {
		return given{s.keyword, value}
	}
	return given{s.variable, os.Getenv(s.variable)}
}

func (s clientSetting) refusal(g given) error {
	if len(s.harmless) > 0 {
		return fmt.Errorf("%s is supported only as %s; %s", g.name, strings.Join(s.harmless, " or "), s.remedy)
	}
	return fmt.Errorf("%s is not supported; %s", g.name, s.remedy)
}

// checkTransports refuses a demand that one of the attempts would not meet.
// As in libpq, requirepeer concerns only Unix sockets, and requiressl only TCP.
func checkTransports(config *pgconn.Config, settings map[string]given) error {
	peer, ssl := settings["requirepeer"], settings["requiressl"]
	for _, attempt := range attempts(config) {
		network, _ := pgconn.NetworkAddress(attempt.Host, attempt.Port)
		if network == "unix" && peer.value != "" {
			return errors.New(peer.name + " is not supported; connect over TCP with sslmode=verify-full")
		}
		if network == "tcp" && attempt.TLSConfig == nil && strings.HasPrefix(ssl.value, "1") {
			return errors.New(ssl.name + " is not supported; use sslmode=require")
		}
	}
	return nil
}

// By default a machine that has vanished is given up after 45 seconds.
const (
	keepaliveIdle     = 15 // seconds
	keepaliveInterval = 5
	keepaliveCount    = 6
)

func configureTCP(config *pgconn.Config, settings map[string]given) error {
	var err error
	number := func(keyword string, otherwise int) int {
		g := settings[keyword]
		if g.value == "" {
			return otherwise
		}
		n, parseErr := strconv.ParseInt(strings.TrimSpace(g.value), 10, 32)
		if parseErr != nil {
			err = errors.New(g.name + " is not a whole number")
		}
		return int(n)
	}
	dialer := &net.Dialer{
		Timeout:   config.ConnectTimeout,
		KeepAlive: -1, // off, unless KeepAliveConfig is enabled
		KeepAliveConfig: net.KeepAliveConfig{
			Enable:   number("keepalives", 1) != 0,
			Idle:     time.Duration(number("keepalives_idle", keepaliveIdle)) * time.Second,
			Interval: time.Duration(number("keepalives_interval", keepaliveInterval)) * time.Second,
			Count:    number("keepalives_count", keepaliveCount),
		},
	}
	config.DialFunc = dialer.DialContext
	config.BuildFrontend = func(r io.Reader, w io.Writer) *pgproto3.Frontend {
		return pgproto3.NewFrontend(bufio.NewReaderSize(r, 128<<10), w) // its own reads are of 8 KiB
	}
	var userTimeout time.Duration
	if keepalives := dialer.KeepAliveConfig; keepalives.Enable {
		config.DialFunc = (&silenceWatcher{dialer: dialer}).dial
		// No keepalive is sent while a query is unacknowledged, so that gets the same time.
		if keepalives.Idle > 0 && keepalives.Interval > 0 && keepalives.Count > 0 {
			userTimeout = keepalives.Idle + time.Duration(keepalives.Count)*keepalives.Interval
		}
	}
	if milliseconds := number("tcp_user_timeout", int(userTimeout.Milliseconds())); milliseconds > 0 {
		setUserTimeout(dialer, milliseconds)
	}
	return err
}
