package postgis_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"math/big"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/geoparq/geoparq/internal/format/postgis"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// wantNoPassword checks an error for a password that is made of "hush" and "mum".
func wantNoPassword(t *testing.T, location string, err error) {
	t.Helper()
	if err == nil || strings.Contains(err.Error(), "hush") || strings.Contains(err.Error(), "mum") {
		t.Errorf("%s: got %v", location, err)
	}
}

// Locate does not connect, so these addresses reach nothing.
func TestBadAddressHidesThePassword(t *testing.T) {
	var locations []string
	for _, url := range []string{
		"u:hush@mum@127.0.0.1/d", "u:hush/mum@127.0.0.1/d", "u:12?hush@127.0.0.1/d", "u:hush#mum@127.0.0.1/d",
		"u:hush%zzmum@127.0.0.1/d", "u:hush mum@127.0.0.1/d", "u/v:hush@127.0.0.1/d", "u:hush@127.0.0.1:port/d",
		"u:hush@[::1/d", "u:hush'mum@127.0.0.1/d?sslmode=maybe", "127.0.0.1/d?password=hush&connect_timeout=x",
		"127.0.0.1/d?password=hush&mum", "127.0.0.1/d?password=hush mum", "127.0.0.1?password=hush@mum",
		"127.0.0.1/d&password=hush", "127.0.0.1/d;Password=hush", "127.0.0.1/d?password=hush&`: mum",
	} {
		locations = append(locations, "postgresql://"+url, "PG:postgres://"+url)
	}
	for _, keywords := range []string{
		"password='hush mum", "password=hush mum host=127.0.0.1", `password = 'hush\' mum' port=x`,
		"password='hush'mum'", "host=127.0.0.1,password=hush", "dbname=postgresql://u:hush@127.0.0.1/d",
		"user= password=hush", "dbname= password=hush", "options= password=hush", "connect_timeout= password=hush",
		"service= password=hush", "sslrootcert= password=hush", "sslmode=verify-ca sslcrl= password=hush",
		"oauth_client_secret=hush", "scram_client_key=hush",
	} {
		locations = append(locations, "PG:host=127.0.0.1 "+keywords)
	}
	for _, location := range locations {
		_, err := postgis.Locate(location)
		wantNoPassword(t, location, err)
	}
}

func TestFailedLoginHidesThePassword(t *testing.T) {
	db := server.Database(t, `
		CREATE ROLE half LOGIN PASSWORD 'hush';
		CREATE ROLE odd LOGIN PASSWORD 'hush ''@mum'`)
	keywords := fmt.Sprintf("PG:host=127.0.0.1 port=%d dbname=%s ", db.Server.Port, db.Name)
	for _, right := range []string{
		keywords + `user=odd password='hush \'@mum'`,
		db.Server.URLFor("odd", "hush%20'%40mum", db.Name) + "?",
	} {
		values("1").gives(t, right, "1|<null>")
		for _, wrong := range []string{"user=half", "dbname=absent", "sslmode=require", "require_auth=md5"} {
			location := right + " " + wrong
			_, err := values("1").try(t, location)
			wantNoPassword(t, location, err)
		}
	}
	_, err := values("1").try(t, keywords+"user=half password=hush mum=1")
	wantNoPassword(t, "a password that looks like two settings", err)
}

// settingCheck tries a location that has a setting. name is what a message calls the setting.
type settingCheck func(t *testing.T, location, name string)

// eachWayToSet calls check with a setting from each place where libpq looks.
func eachWayToSet(t *testing.T, url, keyword, variable, value string, check settingCheck) {
	t.Run(keyword, func(t *testing.T) {
		check(t, url+"&"+keyword+"="+value, keyword)
		services := writeFile(t, filepath.Join(t.TempDir(), "services"), "[gis]\n"+keyword+"="+value+"\n")
		check(t, url+"&service=gis&servicefile="+services, keyword)
		if variable != "" {
			t.Setenv(variable, value)
			check(t, url, variable)
		}
	})
}

func TestSettingsAreRefusedByName(t *testing.T) {
	const tcp = "postgresql://127.0.0.1/d?sslmode=prefer"
	refused := func(t *testing.T, location, name string) {
		if _, err := postgis.Locate(location); err == nil || !strings.Contains(err.Error(), name+" is") {
			t.Errorf("%s: got %v", location, err)
		}
	}
	for _, s := range [][3]string{
		{"hostaddr", "PGHOSTADDR", "127.0.0.1"},
		{"gssencmode", "PGGSSENCMODE", "require"},
		{"gssdelegation", "PGGSSDELEGATION", "1"},
		{"requiressl", "PGREQUIRESSL", "1"},
		{"load_balance_hosts", "PGLOADBALANCEHOSTS", "random"},
		{"ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION", "TLSv9"},
		{"ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION", "TLSv1.1"},
		{"replication", "", "database"},
		{"keepalives_idle", "", "soon"},
	} {
		eachWayToSet(t, tcp, s[0], s[1], s[2], refused)
		refused(t, "PG:host=127.0.0.1 "+s[0]+"="+s[2], s[0])
	}
	eachWayToSet(t, "postgresql:///d?host="+t.TempDir(), "requirepeer", "PGREQUIREPEER", "postgres", refused)
}

func TestHarmlessSettingsLogIn(t *testing.T) {
	url := server.Database(t, "").URL + "?gssencmode=prefer&requirepeer=postgres&load_balance_hosts=disable" +
		"&sslcompression=0&keepalives_idle=30&keepalives_count=3&tcp_user_timeout=9000" +
		"&statement_cache_capacity=0&description_cache_capacity=0" +
		"&fallback_application_name=night&options=-c%20app.password%3Dx"
	t.Setenv("PGGSSENCMODE", "require") // the address outranks it
	values("current_setting('application_name')").gives(t, url, "night|<null>")
}

// authority issues certificates and revocation lists, in PEM form.
type authority struct {
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

func inPEM(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

// issue makes a certificate for the loopback address. The zero authority makes a root.
func (a authority) issue(serial int64) authority {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		SerialNumber: big.NewInt(serial),
		Subject:      pkix.Name{CommonName: fmt.Sprint("number ", serial)},
		NotBefore:    time.Now().Add(-time.Hour),
		NotAfter:     time.Now().Add(time.Hour),
		IPAddresses:  []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	if a.key == nil {
		template.IsCA = true
		template.BasicConstraintsValid = true
		template.KeyUsage = x509.KeyUsageCertSign | x509.KeyUsageCRLSign
		a = authority{template, key}
	}
	der := must(x509.CreateCertificate(rand.Reader, template, a.certificate, key.Public(), a.key))
	return authority{must(x509.ParseCertificate(der)), key}
}

func (a authority) revoke(serial int64, validFor time.Duration) string {
	list := &x509.RevocationList{
		Number:     big.NewInt(1),
		ThisUpdate: time.Now().Add(-2 * time.Hour),
		NextUpdate: time.Now().Add(validFor),
		RevokedCertificateEntries: []x509.RevocationListEntry{
			{SerialNumber: big.NewInt(serial), RevocationTime: time.Now()},
		},
	}
	return inPEM("X509 CRL", must(x509.CreateRevocationList(rand.Reader, list, a.certificate, a.key)))
}

func TestTLSSettings(t *testing.T) {
	db := server.Database(t, "")
	home := t.TempDir()
	t.Setenv("HOME", home)
	root := authority{}.issue(1)
	own := root.issue(2)
	key := inPEM("EC PRIVATE KEY", must(x509.MarshalECPrivateKey(own.key)))
	secure := must(db.Server.StandbyWithTLS(t.Context(), inPEM("CERTIFICATE", own.certificate.Raw)+key))
	defer secure.Stop()
	file := func(name, text string) string { return writeFile(t, filepath.Join(home, name), text) }
	file(".postgresql/root.crt", inPEM("CERTIFICATE", root.certificate.Raw))
	version := values("(SELECT version FROM pg_stat_ssl WHERE pid = pg_backend_pid())")
	gives := func(want string) settingCheck {
		return func(t *testing.T, location, _ string) { version.gives(t, location, want+"|<null>") }
	}
	fails := func(want string) settingCheck {
		return func(t *testing.T, location, _ string) { version.fails(t, location, want) }
	}

	url := secure.URL(db.Name) + "?sslmode=verify-full"
	version.gives(t, url+"&requiressl=1", "TLSv1.2|<null>")
	eachWayToSet(t, url, "ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION", "TLSv1.2", gives("TLSv1.2"))
	eachWayToSet(t, url, "ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION", "TLSv1.3", fails("protocol version"))

	revoked := file("lists/0123abcd.r0", root.revoke(2, time.Hour))
	for _, mode := range []string{"require", "verify-ca", "verify-full"} {
		eachWayToSet(t, url+"&sslmode="+mode, "sslcrl", "PGSSLCRL", revoked, fails("is revoked"))
	}
	eachWayToSet(t, url, "sslcrldir", "PGSSLCRLDIR", filepath.Dir(revoked), fails("is revoked"))
	eachWayToSet(t, url, "sslcrl", "PGSSLCRL", file("other", root.revoke(3, time.Hour)), gives("TLSv1.2"))
	version.fails(t, url+"&sslcrl="+file("expired", root.revoke(3, -time.Hour)), "no current revocation list")
	version.fails(t, url+"&sslcrl="+file("forged", authority{}.issue(1).revoke(3, time.Hour)), "no current")
	version.fails(t, url+"&sslcrl="+file("empty", ""), "holds no revocation list")
	version.fails(t, url+"&sslcrldir="+home, "openssl rehash")
	file(".postgresql/root.crl", root.revoke(2, time.Hour))
	version.fails(t, url, "is revoked")
}

func TestOldServerIsRefused(t *testing.T) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		backend := pgproto3.NewBackend(conn, conn)
		_, _ = backend.ReceiveStartupMessage()
		backend.Send(&pgproto3.AuthenticationOk{})
		backend.Send(&pgproto3.ParameterStatus{Name: "server_version", Value: "9.6.24"})
		backend.Send(&pgproto3.ReadyForQuery{TxStatus: 'I'})
		_ = backend.Flush()
		_, _ = backend.Receive()
	}()
	url := fmt.Sprintf("postgresql://u@%s/d?sslmode=disable", listener.Addr())
	table("t").fails(t, url, `PostgreSQL "9.6.24", and the oldest that is supported is 12`)
}
