package gateway

import (
	"skillyard/internal/fault"
	"skillyard/internal/manifest"
)

// checkConsent refuses a call for restricted data that does not say why it is made, and with what consent.
func (c *call) checkConsent(m *manifest.Manifest) error {
	const lead = "%s handles restricted data, so each call needs a purpose and a consent_id. "
	switch {
	case !m.Security.NeedsConsent():
		return nil
	case c.Purpose == "":
		return fault.Field("purpose", lead+"Say in purpose why the data is needed.", m.Name)
	case c.ConsentID == "":
		return fault.Field("consent_id", lead+"Name the record of the person's consent in consent_id.", m.Name)
	}
	return nil
}
