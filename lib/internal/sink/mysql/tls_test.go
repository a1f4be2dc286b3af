package mysql_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/switchyard/switchyard/lib/internal/testenv"
)

// certify writes NAME.pem and NAME.key, for 127.0.0.1. Without an issuer it makes an authority.
func certify(t *testing.T, dir, name string, issuer *x509.Certificate, issuerKey *ecdsa.PrivateKey) (*x509.Certificate, *ecdsa.PrivateKey) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	certificate := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		IsCA: issuer == nil, BasicConstraintsValid: true,
	}
	if issuer == nil {
		issuer, issuerKey = certificate, key
	}
	signed, err := x509.CreateCertificate(rand.Reader, certificate, issuer, key.Public(), issuerKey)
	require.NoError(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)
	for suffix, block := range map[string]*pem.Block{".pem": {Type: "CERTIFICATE", Bytes: signed}, ".key": {Type: "PRIVATE KEY", Bytes: private}} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name+suffix), pem.EncodeToMemory(block), 0o600))
	}
	return certificate, key
}

// tlsFollowsTheOptionFile needs MySQL, which can be given a certificate while it runs.
func tlsFollowsTheOptionFile(t *testing.T, s site) {
	dir := t.TempDir()
	authority, key := certify(t, dir, "ca", nil, nil)
	certify(t, dir, "stranger", nil, nil)
	certify(t, dir, "server", authority, key)
	certify(t, dir, "client", authority, key)
	s.exec("SET GLOBAL ssl_ca = '"+dir+"/ca.pem', ssl_cert = '"+dir+"/server.pem', ssl_key = '"+dir+"/server.key'", "ALTER INSTANCE RELOAD TLS")
	_, encrypted := s.account("REQUIRE SSL")
	_, certified := s.account("REQUIRE X509")
	s.exec("GRANT ALL ON " + s.Name + ".* TO " + encrypted + ", " + certified)

	ca, stranger := "ssl-ca="+dir+"/ca.pem\n", "ssl-ca="+dir+"/stranger.pem\n"
	for lines, want := range map[string]string{
		"":                               "",
		"ssl-mode=DISABLED":              "Access denied",
		"skip-ssl":                       "Access denied",
		"ssl-mode=required\n" + stranger: "",
		ca + "host=localhost":            "",
		"ssl-capath=" + dir:              "",
		stranger:                         "unknown authority",
		ca + "ssl-mode=VERIFY_IDENTITY":  "",
		ca + "tls-version=TLSv1.2":       "",
		"user=" + certified:              "Access denied",
		ca + "host=localhost\nssl-verify-server-cert":                                             "wanted to match localhost",
		"user=" + certified + "\nssl-cert=" + dir + "/client.pem\nssl-key=" + dir + "/client.key": "",
	} {
		err := s.with("password=pw\nuser=" + encrypted + "\n" + lines).refusal(job())
		if want == "" {
			require.NoError(t, err, lines)
		} else {
			require.ErrorContains(t, err, want, lines)
		}
	}
}

func TestRequiredTLSNeverFallsBack(t *testing.T) {
	t.Parallel()
	s := newSite(t, testenv.NewDatabase(t, "mariadb"))
	err := s.with("ssl-mode=REQUIRED").refusal(job())
	if s.query("SELECT @@have_ssl")[0] == "YES" { // MariaDB 11.4 and later make their own certificate
		require.NoError(t, err)
		return
	}
	errorHas(t, err, "does not support TLS")
}
