// Package company is a company's network on loopback: a certificate authority of its own, and a proxy.
package company

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

// PublicAddress counts as public, and is reserved for documentation. Only a Proxy is ever asked for it.
const PublicAddress = "203.0.113.7"

// Service is an HTTPS server whose certificate only its AuthorityFile vouches for.
type Service struct {
	*httptest.Server
	Port, AuthorityFile string
}

// StartService serves under the names, and under PublicAddress and 127.0.0.1.
func StartService(t testing.TB, handler http.Handler, names ...string) *Service {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	reeftest.Must(t, err)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		DNSNames: names, IPAddresses: []net.IP{net.ParseIP(PublicAddress), net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	reeftest.Must(t, err)
	s := &Service{Server: httptest.NewUnstartedServer(handler), AuthorityFile: filepath.Join(t.TempDir(), "authority.pem")}
	reeftest.Must(t, os.WriteFile(s.AuthorityFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600))
	s.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}}
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.StartTLS()
	t.Cleanup(s.Close)
	_, s.Port, _ = net.SplitHostPort(s.Listener.Addr().String())
	return s
}

// Proxy answers CONNECT. Whichever host it is asked for, it connects to that port on loopback.
type Proxy struct {
	// Authorization, if set, is what it demands.
	Authorization string

	mu    sync.Mutex
	asked []string
}

// Start serves the proxy, and returns its URL.
func (p *Proxy) Start(t testing.TB) string {
	server := httptest.NewServer(p)
	t.Cleanup(server.Close)
	return server.URL
}

// Asked returns the hosts that it has been asked for, without their ports.
func (p *Proxy) Asked() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.asked
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	host, port, _ := net.SplitHostPort(r.Host)
	p.mu.Lock()
	p.asked = append(p.asked, host)
	p.mu.Unlock()
	if r.Method != http.MethodConnect || r.Header.Get("Proxy-Authorization") != p.Authorization {
		w.WriteHeader(http.StatusProxyAuthRequired)
		return
	}
	far, err := net.Dial("tcp", net.JoinHostPort("127.0.0.1", port))
	if err != nil {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	defer func() { _ = far.Close() }()
	near, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer func() { _ = near.Close() }()
	_, _ = io.WriteString(near, "HTTP/1.1 200 Connection established\r\n\r\n")
	go func() { _, _ = io.Copy(near, far) }()
	_, _ = io.Copy(far, near)
}
