package sandbox

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"os"
)

// CertificatesPath is where confined code finds the authorities that the host trusts.
const CertificatesPath = "/etc/ssl/certs/ca-certificates.crt"

// Network decides what one call's connections lead to.
type Network interface {
	// Claims reports whether a loopback address stands for something outside the sandbox.
	Claims(target netip.AddrPort) bool
	// Dial makes a TCP connection for the call. The call sees the errno that an error wraps.
	Dial(ctx context.Context, target netip.AddrPort) (net.Conn, error)
	// Undeclared hears of a connection to the sandbox's own loopback that nothing answered.
	Undeclared(target netip.AddrPort)
	// Datagram hears of UDP, which never leaves the sandbox.
	Datagram(target netip.AddrPort, sent bool)
	// Note hears why a connection failed for a reason of the sandbox's own.
	Note(sentence string)
}

// NetworkFiles is the content of /etc for a process whose connections go to a Switchboard.
func NetworkFiles(nameserver netip.Addr) map[string][]byte {
	files := map[string][]byte{
		"hosts":         []byte("127.0.0.1 localhost sandbox\n"),
		"nsswitch.conf": []byte("hosts: files dns\n"),
		"services":      []byte("http 80/tcp\nhttps 443/tcp\n"),
		// Over TCP, a query is a connection like any other.
		"resolv.conf": fmt.Appendf(nil, "nameserver %s\noptions use-vc attempts:1\n", nameserver),
	}
	for _, path := range []string{
		os.Getenv("SSL_CERT_FILE"), CertificatesPath, "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem",
	} {
		if certificates, err := os.ReadFile(path); err == nil { //nolint:gosec // The operator chose the path.
			files[CertificatesPath[len("/etc/"):]] = certificates
			break
		}
	}
	return files
}
