package sandbox

import (
	"bufio"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"example.com/ballast/v3/test/fakeaws"
)

// standIn plays the API servers of instances that are only records.
type standIn struct {
	aws *fakeaws.Server
	tls *tls.Config
}

// AnswerProbes has the proxy itself answer one HTTPS request on each connection that the fake would get to a running instance.
// It is for a sandbox without RealInstances, whose endpoints would else be unreachable.
func (s *Sandbox) AnswerProbes() error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader) // RSA would cost this process more than the manager
	if err != nil {
		return err
	}
	template := &x509.Certificate{NotAfter: time.Now().AddDate(1, 0, 0)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return err
	}
	config := &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}, SessionTicketsDisabled: true}
	s.Proxy.standIn.Store(&standIn{aws: s.AWS, tls: config})
	return nil
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	host, port, _ := net.SplitHostPort(r.Host) // a bad address leads nowhere in the fake
	number, _ := strconv.ParseInt(port, 10, 32)
	if err := s.aws.Connect(host, int32(number)); err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	caller, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	conn := tls.Server(caller, s.tls)
	defer func() { _ = conn.Close() }()
	_, _ = io.WriteString(caller, "HTTP/1.1 200 OK\r\n\r\n")
	if _, err := http.ReadRequest(bufio.NewReader(conn)); err == nil {
		_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n")
	}
}
