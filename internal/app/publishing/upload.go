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
	// Hotfix does that for a patch, and is on record as one.
	Hotfix bool
	// Shadow makes a later version wait, and run on copies of calls.
	Shadow bool
	// SunsetDays is how long a new major gives the old ones. Zero means the usual.
	SunsetDays int
	// Draft replaces the skill's draft and publishes nothing.
	Draft bool
	// Online also runs the checks that need the network, a secret or another skill.
	Online bool
}

// checkRelease refuses two ways of releasing at once.
func (u Upload) checkRelease() error {
	switch {
	case u.Draft && u.Promote:
		return fault.Field("promote", "A draft cannot be promoted. Publish it first.")
	case u.Draft && (u.Hotfix || u.Shadow || u.SunsetDays != 0):
		return fault.Field("draft", "A draft is not released, so it takes no hotfix, shadow or sunset_days.")
	case u.Shadow && (u.Promote || u.Hotfix):
		return fault.Field("shadow", "A version in shadow answers nobody, so it cannot also go live at once.")
	}
	return nil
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
