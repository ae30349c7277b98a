package client

// Trace is what was recorded of a past call, as far as the reader may see it.
type Trace struct {
	Outcome       string     `json:"outcome"`
	Team          string     `json:"team"`
	ProviderTeam  string     `json:"provider_team"`
	Caller        string     `json:"caller"`
	Transport     string     `json:"transport"`
	Task          string     `json:"task"`
	UserID        string     `json:"user_id"`
	Purpose       string     `json:"purpose"`
	ConsentID     string     `json:"consent_id"`
	ParentCallID  string     `json:"parent_call_id"`
	VersionReason string     `json:"version_reason"`
	Input         Payload    `json:"input"`
	Output        Payload    `json:"output"`
	HeldMS        float64    `json:"held_ms"`
	Attempts      []Attempt  `json:"attempts"`
	Decisions     []Decision `json:"decisions"`
	Log           string     `json:"log"`
	OtherCalls    []struct {
		CallID  string `json:"call_id"`
		Skill   string `json:"skill"`
		Outcome string `json:"outcome"`
	} `json:"other_calls"`
}

// Payload stands for an input or an output.
type Payload struct {
	Hash    string `json:"hash"`
	Bytes   int    `json:"bytes"`
	Preview string `json:"preview"`
}

// Attempt is one run of the skill.
type Attempt struct {
	StartMS    float64  `json:"start_ms"`
	DurationMS float64  `json:"duration_ms"`
	DNSMS      float64  `json:"dns_ms"`
	ConnectMS  float64  `json:"connect_ms"`
	TLSMS      float64  `json:"tls_ms"`
	RunMS      float64  `json:"run_ms"`
	Outcome    string   `json:"outcome"`
	Code       string   `json:"error_code"`
	Message    string   `json:"error_message"`
	Blocked    []string `json:"blocked_connections"`
}

// Decision is something that the gateway chose to do, and why.
type Decision struct {
	AtMS   float64 `json:"at_ms"`
	Stage  string  `json:"stage"`
	Reason string  `json:"reason"`
	CallID string  `json:"call_id"`
}
