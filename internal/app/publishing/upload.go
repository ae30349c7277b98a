package publishing

import (
	"skillyard/internal/bundle"
	"skillyard/internal/fault"
	"skillyard/internal/manifest"
)

// Upload is a skill as it was sent: an archive, or a manifest with its code.
type Upload struct {
	Bundle       []byte
	Spec         []byte
	Code         []byte
	Requirements []byte
	// Promote makes a later version live at once.
	Promote bool
	// Draft replaces the skill's draft and publishes nothing.
	Draft bool
	// Online also runs the checks that need the network, a secret or another skill.
	Online bool
}

func (u Upload) files(maxBytes int64, reserve func(bytes int64) error) (bundle.Files, error) {
	parts := len(u.Spec) + len(u.Code) + len(u.Requirements)
	switch {
	case int64(len(u.Bundle)+parts) > maxBytes:
		return nil, fault.TooBig("The upload", maxBytes).At("bundle")
	case len(u.Bundle) > 0 && parts > 0:
		return nil, fault.Field("bundle", "Send either a bundle, or a spec with its code, not both.")
	case len(u.Bundle) > 0:
		limits := bundle.LimitsFor(maxBytes)
		limits.Reserve = reserve
		return bundle.ReadArchive(u.Bundle, limits)
	case len(u.Spec) == 0:
		return nil, fault.Field("bundle", "Send a bundle (zip or tar.gz), or a spec with its code.")
	}
	return manifest.FromParts(u.Spec, u.Code, u.Requirements), nil
}
