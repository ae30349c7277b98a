// Package config declares the server's settings. Each is a flag and a SKILLYARD_ variable.
package config

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"skillyard/internal/money"
)

const minAdminToken = 32

// Server is the settings of `skillyard serve`.
type Server struct {
	Listen         string         `default:"127.0.0.1:8080" help:"Address to listen on."`
	Data           string         `default:"skillyard-data" type:"path" help:"Folder for the private database and the server's key."`
	DatabaseURL    string         `name:"database-url" placeholder:"URL" help:"PostgreSQL to use instead of a private cluster."`
	PublicURL      string         `name:"public-url" placeholder:"URL" help:"Address at which people reach the server, if a proxy is in front."`
	TrustedProxies []netip.Prefix `placeholder:"CIDR" help:"Proxies whose X-Forwarded-For names the real client."`
	AdminToken     string         `placeholder:"TOKEN" help:"An administrator's API token (32 characters or more), for an unattended install."`
	Demo           bool           `help:"Load the demo organisation into an empty database."`

	Currency    string `placeholder:"USD" help:"ISO 4217 code of all amounts. Fixed once money has moved."`
	BillingZone string `placeholder:"UTC" help:"Time zone in which months turn. Fixed once money has moved."`

	NestedSpendCap money.Amount `default:"10" help:"Most that a skill spends in a day on the other skills that it calls for one team."`

	AllowEgress []string `placeholder:"CIDR|HOST" help:"Loopback or private destinations that skills may reach."`
	Sandbox     string   `default:"on" enum:"on,off" help:"With off, skills' code runs with the server's own rights."`
	Python      string   `placeholder:"PATH" help:"Python interpreter for skills, if not the system's."`
	SecretKey   []string `placeholder:"BASE64" help:"32-byte keys for stored data, the same on each replica. The first encrypts; all decrypt."`

	PackageIndex string   `placeholder:"URL" help:"Index of Python packages, or none to allow only a bundle's wheels/. PyPI unless given."`
	BasePackages []string `sep:" " placeholder:"REQUIREMENT" help:"Python packages that every newly published skill gets, with spaces between."`

	MaxCallSize   Size          `default:"16MiB" help:"Largest request to a skill, and largest answer."`
	MaxBundleSize Size          `default:"50MiB" help:"Largest upload of a skill."`
	StopTimeout   time.Duration `default:"60s" help:"How long a stop waits for running calls."`
	StopDelay     time.Duration `default:"0s" help:"How long a stop goes on answering with /readyz off, so that a load balancer can move away."`

	MaxRequests     int  `default:"4096" help:"Most API and MCP requests in progress, and as many again for pages. More are refused with 503."`
	MaxRequestBytes Size `default:"128MiB" help:"Most that the large bodies of those requests come to."`

	SMTPURL  string `name:"smtp-url" placeholder:"URL" help:"Mail server, as smtp://USER:PASSWORD@HOST:PORT. Without it, nothing is mailed."`
	MailFrom string `placeholder:"ADDRESS" help:"Sender of the mail."`

	OTLPEndpoint string   `name:"otlp-endpoint" placeholder:"URL" help:"OTLP/HTTP collector that gets each call's spans."`
	OTLPHeaders  []string `name:"otlp-headers" placeholder:"NAME=VALUE" help:"Headers for the collector, such as its key."`

	EmbeddingsURL   string  `name:"embeddings-url" placeholder:"URL" help:"OpenAI-compatible API, such as https://host/v1, that lets search go by meaning too."`
	EmbeddingsModel string  `placeholder:"NAME" help:"The embeddings model to ask for."`
	EmbeddingsKey   string  `placeholder:"KEY" help:"Bearer token for the embeddings API."`
	EmbeddingsFloor float64 `default:"0.3" help:"Least cosine at which a skill is found by meaning alone."`

	LogFormat string `default:"text" enum:"text,json" help:"Form of the log on standard error: text or json."`
	LogLevel  string `default:"info" enum:"debug,info,warn,error" help:"Least level that is logged. At debug, every request is."`
}

// Validate refuses settings that cannot work.
func (s *Server) Validate() error {
	if s.AdminToken != "" && (len([]rune(s.AdminToken)) < minAdminToken || strings.ContainsAny(s.AdminToken, " \t\r\n")) {
		return fmt.Errorf("--admin-token needs %d characters or more, and no spaces; `openssl rand -hex 32` makes one", minAdminToken)
	}
	if s.MaxRequests < 1 {
		return errors.New("--max-requests must be 1 or more")
	}
	if s.StopDelay < 0 || s.StopTimeout < 0 {
		return errors.New("--stop-delay and --stop-timeout cannot be negative")
	}
	if s.NestedSpendCap < 0 {
		return errors.New("--nested-spend-cap cannot be negative")
	}
	if s.PublicURL != "" {
		s.PublicURL = strings.TrimSuffix(s.PublicURL, "/")
		if u, err := url.Parse(s.PublicURL); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.Path != "" {
			return errors.New("--public-url is a scheme and a host with no path, such as https://skills.example.com")
		}
	}
	return nil
}

// Size is a number of bytes, written as "16MiB" or "1000".
type Size int64

const maxSize = 1 << 30

// UnmarshalText reads a size.
func (s *Size) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(string(text))
	if err != nil || n == 0 || n > maxSize {
		return fmt.Errorf("%q is not a size between 1 byte and 1GiB, such as 16MiB", text)
	}
	*s = Size(n)
	return nil
}
