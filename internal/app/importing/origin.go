package importing

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/foreign"
	"skillyard/internal/foreign/mcptools"
	"skillyard/internal/foreign/openapi"
	"skillyard/internal/manifest"
	"skillyard/internal/text"
)

// MaxDocumentBytes bounds an OpenAPI document.
const MaxDocumentBytes = openapi.MaxBytes

const (
	maxAddress = 2000
	maxTitle   = 100
)

var headerName = regexp.MustCompile(`^[\w-]{1,100}$`)

func isSecretName(name string) bool {
	return manifest.IsVariableName(name) && !manifest.IsReservedVariable(name)
}

// Origin says what to read. It names secrets, and holds none.
type Origin struct {
	MCPURL string `json:"mcp_url,omitempty"`
	// Secret is sent to the MCP server as a bearer token or, if Header is set, as that header's whole value.
	Secret string `json:"secret,omitempty"`
	Header string `json:"header,omitempty"`

	Document []byte `json:"-"`
	BaseURL  string `json:"base_url,omitempty"`
	// Secrets binds the document's security schemes to the team's secrets.
	Secrets map[string]string `json:"secrets,omitempty"`
	// SecretSuffix sets the secrets that are not bound apart from those of the team's other imports.
	SecretSuffix string `json:"secret_suffix,omitempty"`
}

// SecretField names the binding of a security scheme, in a form and in a fault.
func SecretField(key string) string { return "secrets/" + key }

func (o *Origin) check() error {
	for _, typed := range []*string{&o.MCPURL, &o.Secret, &o.Header, &o.BaseURL} {
		*typed = strings.TrimSpace(*typed)
	}
	const nameOnly = "Give the name of one of the team's secrets, such as API_KEY, and not its value."
	for key, name := range o.Secrets {
		if name != "" && !isSecretName(name) {
			return fault.Field(SecretField(text.Clip(key, maxTitle)), nameOnly)
		}
	}
	switch mcp := o.MCPURL != ""; {
	case !mcp && len(o.Document) == 0:
		return fault.New(fault.InvalidRequest, "Give an MCP server's address as mcp_url, or an OpenAPI document as openapi.")
	case mcp && (len(o.Document) > 0 || o.BaseURL != "" || len(o.Secrets) > 0):
		return fault.Field("mcp_url", "An MCP server takes no openapi, base_url or secrets. Import a document by itself.")
	case !mcp && o.Secret+o.Header != "":
		return fault.Field("secret", "That is for an MCP server. Bind a document's security schemes in secrets.")
	case len(o.Document) > MaxDocumentBytes:
		return fault.TooBig("The document", MaxDocumentBytes).At("openapi")
	case o.Secret != "" && !isSecretName(o.Secret):
		return fault.Field("secret", nameOnly)
	case o.Header != "" && !headerName.MatchString(o.Header):
		return fault.Field("header", "Give only the header's name, such as X-Api-Key.")
	case o.Header != "" && o.Secret == "":
		return fault.Field("secret", "Choose the secret to send as %s.", o.Header)
	case mcp:
		return checkAddress("mcp_url", o.MCPURL)
	case o.BaseURL != "":
		return checkAddress("base_url", o.BaseURL)
	}
	return nil
}

// checkBindings refuses a binding that the document has no use for, which is likely misspelt.
func checkBindings(bindings map[string]string, needed []foreign.Secret) error {
	for key := range bindings {
		if !slices.ContainsFunc(needed, func(secret foreign.Secret) bool { return secret.Key == key }) {
			return fault.Field("secrets", "The document needs no secret for %q. A preview lists those that it needs.", text.Clip(key, maxTitle))
		}
	}
	return nil
}

// inherit keeps the bindings of an earlier reading that are still needed and not given anew. It reports whether there were any.
func (o *Origin) inherit(earlier Origin, needed []foreign.Secret) bool {
	given := o.Secrets
	o.Secrets = map[string]string{}
	for _, secret := range needed {
		if name, bound := earlier.Secrets[secret.Key]; bound {
			o.Secrets[secret.Key] = name
		}
	}
	maps.Copy(o.Secrets, given)
	return len(o.Secrets) > len(given)
}

func checkAddress(field, address string) error {
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || text.Clip(address, maxAddress) != address:
		return fault.Field(field, "Write the address in full, such as https://tools.example.com/mcp, in at most %d characters.", maxAddress)
	case u.User != nil || strings.Contains(address, "${"):
		return fault.Field(field, "Everyone who sees a skill sees its address. Keep the credential as a team secret, and name that.")
	}
	return nil
}

// read returns what the origin offers now, and the import that it would be if it is new.
func (s *Service) read(ctx context.Context, teamID int64, o Origin) (reading foreign.Reading, i Import, err error) {
	i = Import{TeamID: teamID, Kind: MCP, Address: o.MCPURL, Origin: o, Document: o.Document}
	var documentTitle string
	if o.MCPURL != "" {
		reading, err = s.readServer(ctx, teamID, o)
	} else if reading, err = openapi.Read(o.Document, openapi.Options{BaseURL: o.BaseURL, Secrets: o.Secrets, SecretSuffix: o.SecretSuffix}); err == nil {
		i.Kind, i.Address, documentTitle = OpenAPI, o.BaseURL, reading.Title
		if i.Address == "" && len(reading.Candidates) > 0 {
			if u, err := url.Parse(reading.Candidates[0].Endpoints.HTTP); err == nil {
				i.Address = u.Scheme + "://" + u.Host
			}
		}
		err = nameBlocked(ctx, s.config.Guard, o.BaseURL, reading.Candidates)
	}
	if err != nil {
		return reading, i, err
	}
	host := "OpenAPI document"
	if u, err := url.Parse(i.Address); err == nil {
		host = cmp.Or(u.Host, host)
	}
	i.Title, i.Secrets = text.Clip(cmp.Or(text.OneLine(reading.Title), host), maxTitle), reading.Secrets
	err = i.identify(s.DB.Read(ctx), documentTitle)
	return reading, i, err
}

// identify takes titles that look alike as one, however an editor saved their spaces and accents.
// A stored identity may be of the title as it was written, and is then kept.
func (i *Import) identify(tx db.Tx, title string) error {
	of := func(title string) string {
		return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %q %q", i.Kind, title, strings.TrimRight(i.Address, "/"))))
	}
	var stored int64
	err := tx.Model(&Import{}).Where("team_id = ? AND identity = ?", i.TeamID, of(title)).Count(&stored).Error
	if stored == 0 {
		title = norm.NFC.String(text.OneLine(title))
	}
	i.Identity = of(title)
	return err
}

func (s *Service) readServer(ctx context.Context, teamID int64, o Origin) (foreign.Reading, error) {
	server := mcptools.Server{Endpoints: manifest.Endpoints{MCP: o.MCPURL}}
	if o.Secret != "" {
		header, value := o.Header, "${"+o.Secret+"}"
		if header == "" {
			header, value = "Authorization", "Bearer "+value
		}
		server.Endpoints.Headers, server.EnvVars = map[string]string{header: value}, []string{o.Secret}
		environment, lacks, err := s.config.Environment.ForUpload(ctx, teamID, &manifest.Manifest{EnvVars: server.EnvVars})
		if err != nil {
			return foreign.Reading{}, err
		}
		if len(lacks) > 0 {
			return foreign.Reading{}, fault.Field("secret", "%s", strings.Join(lacks, " "))
		}
		server.Environment = environment
	}
	return mcptools.Read(ctx, s.config.Guard, server, mcptools.StatedLimits)
}
