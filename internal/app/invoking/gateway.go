package invoking

import "skillyard/internal/gateway"

// Gateway is for the use cases that look after what it remembers. Calls go through Invoke.
func (s *Service) Gateway() *gateway.Gateway { return s.gateway }
