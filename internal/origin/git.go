package origin

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"

	"skillyard/internal/egress"
	"skillyard/internal/fault"
	"skillyard/internal/text"
)

// GitConfig says which files of which repository.
type GitConfig struct {
	// URL is the http or https address to clone from.
	URL string
	// Ref is a branch or, failing that, a tag. Empty is the default branch.
	Ref string
	// Path is a folder of the repository. Empty is all of it.
	Path string
	// Token is optional. It is "name:token" for a host that wants a particular name.
	Token string
}

// Git is a repository that is read over HTTP, one commit deep and in memory.
type Git struct {
	endpoint  transport.Endpoint
	auth      transport.AuthMethod
	ref, path string
	guard     *egress.Guard
	limits    Limits
}

// NewGit connects to nothing yet. It can refuse the fields "url", "ref" and "path".
func NewGit(config GitConfig, guard *egress.Guard, limits Limits) (*Git, error) {
	const example = "https://git.example.com/team/skills.git"
	address, err := webAddress("url", config.URL, example)
	if err != nil {
		return nil, err
	}
	endpoint, err := transport.NewEndpoint(address.String())
	if err != nil {
		return nil, fault.Field("url", "Give the address to clone from, such as %s.", example)
	}
	g := &Git{endpoint: *endpoint, ref: strings.TrimSpace(config.Ref), guard: guard, limits: limits}
	if g.ref != "" && plumbing.NewBranchReferenceName(g.ref).Validate() != nil {
		return nil, fault.Field("ref", "%q cannot be the name of a branch or a tag.", text.Clip(g.ref, 120))
	}
	if g.path, err = subfolder("path", config.Path); err != nil {
		return nil, err
	}
	if token := strings.TrimSpace(config.Token); token != "" {
		name, password, named := strings.Cut(token, ":")
		if !named {
			name, password = "x-access-token", token
		}
		g.auth = &githttp.BasicAuth{Username: name, Password: password}
	}
	return g, nil
}

// Revision is the commit that the branch or tag points at. It costs one request.
func (g *Git) Revision(ctx context.Context) (string, error) {
	return online(ctx, g.guard, g.limits, "The Git server", func(ctx context.Context, l *line) (string, error) {
		head, err := g.head(ctx, l)
		return head.commit.String(), err
	})
}

// Fetch downloads that commit whole, and takes the files of the folder.
func (g *Git) Fetch(ctx context.Context) (Snapshot, error) {
	return online(ctx, g.guard, g.limits, "The Git server", func(ctx context.Context, l *line) (Snapshot, error) {
		head, err := g.head(ctx, l)
		if err != nil {
			return Snapshot{}, err
		}
		l.allow("The repository's download", g.limits.Bytes)
		pack, err := head.download(ctx)
		if err != nil {
			return Snapshot{}, g.explain(err)
		}
		snapshot, err := g.checkOut(ctx, pack, head.commit)
		return snapshot, g.explain(err)
	})
}

// head is where a branch or tag points, and the session that said so.
type head struct {
	session transport.UploadPackSession
	offered *capability.List
	// tip differs from commit for an annotated tag.
	tip, commit plumbing.Hash
}

func (g *Git) head(ctx context.Context, l *line) (head, error) {
	endpoint := g.endpoint // A redirect rewrites it.
	session, err := githttp.NewClient(&http.Client{Transport: l}).NewUploadPackSession(&endpoint, g.auth)
	if err != nil {
		return head{}, g.explain(err)
	}
	refs, err := session.AdvertisedReferencesContext(ctx)
	if err != nil {
		return head{}, g.explain(err)
	}
	if g.ref == "" || g.ref == "HEAD" {
		if refs.Head == nil {
			return head{}, fault.New(fault.NotFound, "The repository has no default branch. Name a branch or a tag.")
		}
		return head{session, refs.Capabilities, *refs.Head, *refs.Head}, nil
	}
	for _, name := range []string{g.ref, "refs/heads/" + g.ref, "refs/tags/" + g.ref} {
		if tip, ok := refs.References[name]; ok {
			commit, annotated := refs.Peeled[name]
			if !annotated {
				commit = tip
			}
			return head{session, refs.Capabilities, tip, commit}, nil
		}
	}
	return head{}, fault.New(fault.NotFound, "The repository has no branch or tag named %q.", text.Clip(g.ref, 120))
}

func (h head) download(ctx context.Context) ([]byte, error) {
	request := packp.NewUploadPackRequestFromCapabilities(h.offered)
	request.Wants, request.Depth = []plumbing.Hash{h.tip}, packp.DepthCommits(1)
	if err := request.Capabilities.Set(capability.Shallow); err != nil {
		return nil, err
	}
	response, err := h.session.UploadPack(ctx, request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Close() }()
	if request.Capabilities.Supports(capability.Sideband64k) || request.Capabilities.Supports(capability.Sideband) {
		return io.ReadAll(sideband.NewDemuxer(sideband.Sideband64k, response))
	}
	return io.ReadAll(response)
}

// explain uses our words and never the server's, which may repeat the token or change with each request.
func (g *Git) explain(err error) error {
	if unexpected, ok := errors.AsType[*plumbing.UnexpectedError](err); ok {
		err = unexpected.Err
	}
	_, explained := errors.AsType[*fault.Error](err)
	status, answered := errors.AsType[*githttp.Err](err)
	refused := errors.Is(err, transport.ErrAuthenticationRequired) || errors.Is(err, transport.ErrAuthorizationFailed)
	switch {
	case err == nil || explained:
		return err
	case refused && g.auth == nil:
		return fault.New(fault.Unavailable, "The Git server asks for a token: the repository is private, or there is none at that address.")
	case refused:
		return fault.New(fault.Unavailable, "The Git server refused the token. Check that it has not expired and may read the repository.")
	case errors.Is(err, transport.ErrRepositoryNotFound):
		return fault.New(fault.NotFound, "The Git server has no repository at that address, or hides it from us.")
	case errors.Is(err, transport.ErrEmptyRemoteRepository):
		return fault.New(fault.NotFound, "The repository has no commits yet.")
	case answered:
		return fault.New(fault.Unavailable, "The Git server answered with status %d.", status.StatusCode())
	}
	return fault.New(fault.Unavailable, "The answer was cut short, or is not a Git repository's. Check that the address is the one to clone from.")
}
