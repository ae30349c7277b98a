package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"skillyard/internal/foreign"
	"skillyard/internal/manifest"
	"skillyard/internal/text"
)

// maxWays bounds the ways to sign in that are weighed for one operation, and the schemes in each.
const maxWays = 20

var notVariable = regexp.MustCompile(`[^A-Z0-9]+`)

// way is one of an operation's ways to sign in.
type way struct {
	op      *operation
	headers map[string]string
	query   map[string]string
	basic   manifest.Basic
	oauth   manifest.OAuth
	secrets []foreign.Secret
	// named counts the secrets that the person named, and expires means a token that nothing renews.
	named   int
	expires bool
}

// rank is lowest for the way to take: what the person chose, then no credentials, then ones that last.
func (w *way) rank() int {
	switch {
	case w.named > 0:
		return -w.named
	case len(w.secrets) == 0:
		return 0
	case !w.expires:
		return 1
	}
	return 2
}

func (o *operation) readSecurity() error {
	requirements := o.doc.root.list("security")
	if o.spec.has("security") {
		requirements = o.spec.list("security")
	}
	var ways []*way
	var unusable error
	for _, requirement := range requirements[:min(len(requirements), maxWays)] {
		if w, err := o.wayOf(asObject(requirement)); err != nil {
			unusable = cmp.Or(unusable, err)
		} else {
			ways = append(ways, w)
		}
	}
	if len(ways) == 0 {
		return unusable
	}
	best := slices.MinFunc(ways, func(a, b *way) int { return a.rank() - b.rank() })
	e := &o.Endpoints
	e.Headers, e.Request.Query, e.Basic, e.OAuth, o.secrets = best.headers, best.query, best.basic, best.oauth, best.secrets
	for _, secret := range best.secrets {
		if !slices.Contains(o.EnvVars, secret.Name) {
			o.EnvVars = append(o.EnvVars, secret.Name)
		}
	}
	for _, other := range ways {
		for _, secret := range other.secrets {
			if other != best {
				o.secrets = append(o.secrets, foreign.Secret{Key: secret.Key, Purpose: "Optional. " + secret.Purpose})
			}
		}
	}
	return nil
}

func (o *operation) wayOf(requirement *object) (*way, error) {
	w := &way{op: o}
	if len(requirement.names()) > maxWays {
		return nil, fmt.Errorf("it needs more than %d security schemes at once", maxWays)
	}
	for _, name := range requirement.names() {
		scheme, err := o.doc.resolve(o.doc.root.child("components").child("securitySchemes").get(name))
		if err == nil {
			err = w.add(name, scheme, requirement.list(name))
		}
		if err != nil {
			return nil, err
		}
	}
	return w, nil
}

func (w *way) add(name string, scheme *object, scopes []any) error {
	kind := strings.ToLower(scheme.text("type"))
	if kind == "http" {
		kind = strings.ToLower(scheme.text("scheme"))
	}
	flow := scheme.child("flows").child("clientCredentials")
	switch {
	case scheme == nil:
		return fmt.Errorf("it needs the security scheme %s, which the document does not define", quote(name))
	case kind == "apikey":
		return w.addKey(name, scheme.text("name"), strings.ToLower(scheme.text("in")))
	case w.basic.Username != "" || w.oauth.TokenURL != "" || w.headers["Authorization"] != "":
		return errors.New("it needs two security schemes that both use the Authorization header")
	case kind == "basic":
		w.basic = manifest.Basic{Username: w.secret(name+".username", "The user name"), Password: w.secret(name, "The password")}
	case kind == "bearer":
		put(&w.headers, "Authorization", "Bearer "+w.secret(name, "The bearer token"))
	case kind == "oauth2" && flow.has("tokenUrl"):
		return w.addClient(name, flow.text("tokenUrl"), scopes)
	case kind == "oauth2" || kind == "openidconnect":
		w.expires = true
		put(&w.headers, "Authorization", "Bearer "+w.secret(name, "An OAuth access token, which you must replace when it expires,"))
	default:
		return fmt.Errorf("its security scheme %s is of the kind %s, which a skill cannot use", quote(name), quote(kind))
	}
	return nil
}

func (w *way) addKey(scheme, name, in string) error {
	if name == "" || strings.Contains(name, "${") || !slices.Contains([]string{manifest.InHeader, manifest.InQuery, manifest.InCookie}, in) {
		return fmt.Errorf("its security scheme %s does not say where the key goes", quote(scheme))
	}
	key := w.secret(scheme, "The API key, as the whole value of "+quote(name)+" in the "+in+",")
	switch in {
	case manifest.InHeader:
		put(&w.headers, http.CanonicalHeaderKey(name), key)
	case manifest.InQuery:
		put(&w.query, name, key)
	default:
		put(&w.headers, "Cookie", strings.TrimPrefix(w.headers["Cookie"]+"; "+name+"="+key, "; "))
	}
	return nil
}

func (w *way) addClient(scheme, tokenURL string, scopes []any) error {
	base, _ := url.Parse(strings.TrimSuffix(w.op.Endpoints.HTTP, "/") + "/") // readServer checked it
	address, err := base.Parse(tokenURL)
	if err != nil || !isWebAddress(address.String()) {
		return fmt.Errorf("the token URL of its security scheme %s is not a web address", quote(scheme))
	}
	w.oauth.TokenURL = address.String()
	w.oauth.ClientID, w.oauth.ClientSecret = w.secret(scheme+".client_id", "The OAuth client id"), w.secret(scheme, "The OAuth client secret")
	for _, scope := range scopes {
		w.oauth.Scopes = append(w.oauth.Scopes, scalar(scope))
	}
	return nil
}

// secret gives the ${NAME} of a credential. Its purpose says where it is sent, since the document decides that.
func (w *way) secret(key, what string) string {
	name := w.op.doc.Secrets[key]
	if name != "" {
		w.named++
	} else {
		name = strings.Trim("API_"+variable(w.op.doc.title, 30), "_") + "_" + cmp.Or(variable(key, 60), "KEY") + w.op.doc.SecretSuffix
	}
	receiver, _ := url.Parse(w.op.Endpoints.HTTP) // both were checked
	if strings.Contains(what, "OAuth client") {
		receiver, _ = url.Parse(w.oauth.TokenURL)
	}
	w.secrets = append(w.secrets, foreign.Secret{Key: key, Name: name, Purpose: fmt.Sprintf("%s to send to %s.", what, receiver.Host)})
	return "${" + name + "}"
}

func variable(words string, limit int) string {
	name := notVariable.ReplaceAllString(strings.ToUpper(text.Clip(words, 200)), "_")
	return strings.Trim(name[:min(len(name), limit)], "_")
}

func put(values *map[string]string, name, value string) {
	if *values == nil {
		*values = map[string]string{}
	}
	(*values)[name] = value
}

// need lists each secret once, as optional only if no candidate uses it.
func (d *document) need(secrets []foreign.Secret) {
	for _, secret := range secrets {
		known := d.reading.Secrets
		d.spend(len(known))
		if i := slices.IndexFunc(known, func(other foreign.Secret) bool { return other.Key == secret.Key }); i < 0 {
			d.reading.Secrets = append(known, secret)
		} else if known[i].Name == "" {
			known[i] = secret
		}
	}
}
