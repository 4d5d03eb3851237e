//go:build real

package main

import (
	"bufio"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

// serveAsHosts starts a mock for programs whose addresses are fixed: an HTTPS proxy that answers by itself and
// forwards nothing. It returns the variables that lead to it.
func serveAsHosts(t *testing.T, folder string, hosts []string, handler http.Handler) []string {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "mock"}, DNSNames: hosts, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	writeFile(t, folder+"/mock.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))

	server := httptest.NewUnstartedServer(handler)
	server.Listener, server.Config.ErrorLog = tunnels{server.Listener}, log.New(t.Output(), "", 0)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}}
	server.StartTLS()
	t.Cleanup(server.Close)
	return []string{"HTTPS_PROXY=http://" + server.Listener.Addr().String(), "NO_PROXY=127.0.0.1,localhost", "NODE_EXTRA_CA_CERTS=" + folder + "/mock.pem"}
}

// tunnels grants the CONNECT request that starts each connection.
type tunnels struct{ net.Listener }

func (l tunnels) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err == nil {
		_, _ = http.ReadRequest(bufio.NewReader(conn)) // after anything else, the handshake fails
		fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\n")
	}
	return conn, err
}
