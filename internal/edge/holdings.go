package edge

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"hash/fnv"
	"sync"

	"github.com/Masterminds/semver/v3"

	"skillyard/internal/bundle"
	"skillyard/internal/client"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
	"skillyard/internal/subscription"
	"skillyard/internal/text"
)

// holdings is what the server last said. Its JSON form is stored.
type holdings struct {
	client.EdgeHoldings
	// Refusal is why the server turned the key away, if it did.
	Refusal string `json:"refusal,omitempty"`

	byName map[string]*skill
}

// hold makes h what calls get. Nothing is compiled until one comes.
func (d *Device) hold(h *holdings) {
	h.byName = map[string]*skill{}
	for i := range h.Items {
		s := &skill{EdgeSkill: &h.Items[i], folder: d.folder}
		s.runnable = sync.OnceValues(func() (*gateway.Runnable, error) {
			return gateway.Prepare(number(s.Manifest.Name+" "+s.Manifest.Version), *s.program())
		})
		h.byName[manifest.NameKey(s.Manifest.Name)] = s
	}
	d.held.Store(h)
}

// number stands in for a row's id, by which the gateway keeps limits, breakers and its cache apart.
func number(name string) int64 {
	sum := fnv.New64a()
	_, _ = sum.Write([]byte(name))
	return int64(sum.Sum64() >> 1)
}

// Authenticate admits the key that the device was started with, unless the server has refused it.
func (d *Device) Authenticate(key string) error {
	if given := sha256.Sum256([]byte(key)); subtle.ConstantTimeCompare(given[:], d.keyHash[:]) == 0 {
		return fault.New(fault.Unauthenticated, "Send the agent's key that this device was started with, as Authorization: Bearer KEY.")
	}
	if refusal := d.held.Load().Refusal; refusal != "" {
		return fault.New(fault.Unauthenticated, "The server refused this device's key. %s", refusal)
	}
	return nil
}

// Skills lists what the device holds.
func (d *Device) Skills() (all []*manifest.Manifest) {
	items := d.held.Load().Items
	for i := range items {
		all = append(all, &items[i].Manifest)
	}
	return all
}

// Invoke calls a skill. An error means that the call was not admitted; a call that failed is a Result with Err set.
func (d *Device) Invoke(ctx context.Context, team, name string, request gateway.Request) (*gateway.Result, error) {
	h := d.held.Load()
	s := h.byName[manifest.NameKey(name)]
	switch {
	case team != "" && team != h.Team:
		return nil, fault.New(fault.Forbidden, "This device calls as the team %s.", h.Team)
	case s == nil:
		return nil, fault.New(fault.NotFound, "This device holds no skill %q. It pulls those marked execution_mode: edge that its agent may call.", text.Clip(name, 100))
	}
	d.resting.Reset(restAfter)
	defer d.resting.Reset(restAfter)
	return d.gateway.Call(ctx, &gateway.Access{
		Parties: gateway.Parties{TeamID: number(h.Team), AgentID: number(h.CallerID), SkillID: number(s.Manifest.Name)},
		Skill:   s.Manifest.Name, CallerID: h.CallerID, CallerName: h.CallerName, Rule: s.AuthorizedBy, Route: s,
		Budget: gateway.Budget{Chars: h.MaxResultChars, Items: h.MaxResultItems},
	}, request)
}

// skill is the gateway.Route to the one version that a device holds.
type skill struct {
	*client.EdgeSkill
	folder   *folder
	runnable func() (*gateway.Runnable, error)
}

func (s *skill) program() *gateway.Program {
	return &gateway.Program{Manifest: &s.Manifest, Digest: s.Digest, Files: func(context.Context) (bundle.Files, error) { return s.folder.readBundle(s.Digest) }}
}

func (s *skill) Choose(requested string) (target gateway.Target, err error) {
	if requested != "" {
		wanted, err := subscription.ParseRange("version", requested)
		if err != nil {
			return target, err
		}
		if held, err := semver.NewVersion(s.Manifest.Version); err != nil || !wanted.Check(held) {
			return target, fault.New(fault.NotFound, "This device holds only version %s of %s.", s.Manifest.Version, s.Manifest.Name)
		}
	}
	target.Version, target.Hints = s.Manifest.Version, s.Hints
	target.Runnable, err = s.runnable()
	return target, err
}

// Environment gives nothing, since an edge skill declares no variables. It is where a call learns that the bundle is gone.
func (s *skill) Environment(context.Context, *manifest.Manifest) (*gateway.Environment, error) {
	if !s.folder.hasBundle(s.Digest) {
		return nil, fault.New(fault.Unavailable, "This device's copy of %s is missing or did not match its digest. It is pulled again when the server can be reached.", s.Manifest.Name)
	}
	return nil, nil
}

// Disabled is never so: a disabled skill leaves the device.
func (*skill) Disabled(context.Context, string) error { return nil }

func (*skill) Shadowed(context.Context, gateway.ShadowRun) {}

var errAlone = fault.New(fault.Unavailable, "On a device, a skill cannot call another.")

func (*skill) CallAsOwner(context.Context, string, gateway.Request) (*gateway.Result, error) {
	return nil, errAlone
}

func (*skill) ChooseAsOwner(context.Context, string, gateway.Request) (gateway.Target, error) {
	return gateway.Target{}, errAlone
}
