package deferring

import (
	"bytes"
	"encoding/json"

	"github.com/google/uuid"
)

// seal leaves <, > and & as they are, so that an input comes back byte for byte.
func (s *Service) seal(part string, teamID int64, callID uuid.UUID, value any) ([]byte, error) {
	var plain bytes.Buffer
	encoder := json.NewEncoder(&plain)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	return s.config.Keys.Seal(plain.Bytes(), label(part, teamID, callID)), nil
}

func (s *Service) unseal(part string, teamID int64, callID uuid.UUID, sealed []byte, value any) error {
	plain, err := s.config.Keys.Open(sealed, label(part, teamID, callID))
	if err != nil {
		return err
	}
	return json.Unmarshal(plain, value)
}
