package postgis

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// configureTLS adds the protocol versions and revocation lists to what pgconn has made of sslmode.
func configureTLS(config *pgconn.Config, settings map[string]given) error {
	lowest, highest := settings["ssl_min_protocol_version"], settings["ssl_max_protocol_version"]
	minVersion, minErr := tlsVersion(lowest, tls.VersionTLS12)
	maxVersion, maxErr := tlsVersion(highest, tls.VersionTLS13)
	if err := cmp.Or(minErr, maxErr); err != nil {
		return err
	}
	if minVersion > maxVersion {
		minimum := tls.VersionName(minVersion)
		return fmt.Errorf("%s is below ssl_min_protocol_version, which is %s", highest.name, minimum)
	}
	for _, attempt := range attempts(config) {
		c := attempt.TLSConfig
		if c == nil {
			continue
		}
		c.MinVersion = minVersion
		c.MaxVersion = maxVersion
		if c.InsecureSkipVerify && c.VerifyPeerCertificate == nil { // this sslmode takes any certificate
			continue
		}
		lists, err := readRevocations(settings["sslcrl"], settings["sslcrldir"])
		if err != nil {
			return err
		}
		if len(lists) > 0 {
			c.VerifyConnection = func(state tls.ConnectionState) error {
				return lists.check(state.PeerCertificates, c.RootCAs)
			}
		}
	}
	return nil
}

func tlsVersion(setting given, otherwise uint16) (uint16, error) {
	switch strings.ToLower(setting.value) {
	case "":
		return otherwise, nil
	case "tlsv1":
		return tls.VersionTLS10, nil
	case "tlsv1.1":
		return tls.VersionTLS11, nil
	case "tlsv1.2":
		return tls.VersionTLS12, nil
	case "tlsv1.3":
		return tls.VersionTLS13, nil
	}
	return 0, errors.New(setting.name + " is TLSv1, TLSv1.1, TLSv1.2 or TLSv1.3")
}

// revocations are the lists of certificates that their issuers have withdrawn.
type revocations []*x509.RevocationList

// hashedListName is how "openssl rehash" names a revocation list in a folder.
var hashedListName = regexp.MustCompile(`^[0-9a-f]{8}\.r[0-9]+$`)

// readRevocations reads the lists in a file and in a folder or, given neither, in libpq's default file.
func readRevocations(file, folder given) (lists revocations, err error) {
	if file.value == "" && folder.value == "" {
		file = given{"sslcrl", defaultRevocationFile()}
	}
	if file.value != "" {
		if err := lists.read(file.value); err != nil {
			return nil, fmt.Errorf("%s: %w", file.name, err)
		}
	}
	if folder.value != "" {
		if err := lists.readFolder(folder.value); err != nil {
			return nil, fmt.Errorf("%s: %w", folder.name, err)
		}
	}
	return lists, nil
}

// defaultRevocationFile returns "" if there is none.
func defaultRevocationFile() string {
	home, _ := os.UserHomeDir()
	path := filepath.Join(home, ".postgresql", "root.crl")
	if runtime.GOOS == "windows" {
		path = filepath.Join(os.Getenv("APPDATA"), "postgresql", "root.crl")
	}
	if _, err := os.Stat(path); err != nil || !filepath.IsAbs(path) {
		return ""
	}
	return path
}

func (r *revocations) read(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	before := len(*r)
	for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
		if block.Type != "X509 CRL" {
			continue
		}
		list, err := x509.ParseRevocationList(block.Bytes)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		*r = append(*r, list)
	}
	if len(*r) == before {
		return fmt.Errorf("%s holds no revocation list in PEM form", path)
	}
	return nil
}

func (r *revocations) readFolder(folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !hashedListName.MatchString(entry.Name()) {
			continue
		}
		if err := r.read(filepath.Join(folder, entry.Name())); err != nil {
			return err
		}
	}
	if len(*r) == 0 {
		return fmt.Errorf("%s holds no revocation list; prepare it with openssl rehash", folder)
	}
	return nil
}

// check accepts the certificates that a server sent if they lead to a root through none that is revoked.
func (r revocations) check(sent []*x509.Certificate, roots *x509.CertPool) error {
	options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
	for _, certificate := range sent[1:] {
		options.Intermediates.AddCert(certificate)
	}
	chains, err := sent[0].Verify(options)
	for _, chain := range chains {
		if err = r.checkChain(chain); err == nil {
			break
		}
	}
	return err
}

func (r revocations) checkChain(chain []*x509.Certificate) error {
	for i, issuer := range chain[1:] {
		if err := r.checkCertificate(chain[i], issuer); err != nil {
			return fmt.Errorf("sslcrl: the certificate of %q %w", chain[i].Subject, err)
		}
	}
	return nil
}

// checkCertificate needs a current list from the issuer, as libpq does.
func (r revocations) checkCertificate(certificate, issuer *x509.Certificate) error {
	covered := false
	for _, list := range r {
		if !bytes.Equal(list.RawIssuer, certificate.RawIssuer) || list.CheckSignatureFrom(issuer) != nil {
			continue
		}
		for _, entry := range list.RevokedCertificateEntries {
			if entry.SerialNumber.Cmp(certificate.SerialNumber) == 0 {
				return errors.New("is revoked")
			}
		}
		covered = covered || list.NextUpdate.IsZero() || time.Now().Before(list.NextUpdate)
	}
	if !covered {
		return errors.New("has no current revocation list from its issuer")
	}
	return nil
}
