package importing

import (
	"context"
	"fmt"
	"net/url"
	"time"

	"skillyard/internal/egress"
	"skillyard/internal/fault"
	"skillyard/internal/foreign"
)

// lookUpTime is for all of a document's host names together.
const lookUpTime = 3 * time.Second

// nameBlocked refuses a base URL that the egress rules block. A blocked address of the document's own is only
// noted on its operations: many documents name localhost, and an administrator may yet allow it.
func nameBlocked(ctx context.Context, guard *egress.Guard, baseURL string, candidates []foreign.Candidate) error {
	ctx, cancel := context.WithTimeout(ctx, lookUpTime)
	defer cancel()
	verdicts := map[string]error{}
	for n, candidate := range candidates {
		address, err := url.Parse(candidate.Endpoints.HTTP)
		if err != nil {
			return err
		}
		server := address.Scheme + "://" + address.Host
		if _, judged := verdicts[server]; !judged {
			verdicts[server] = guard.Foresee(ctx, address)
		}
		switch blocked := verdicts[server]; {
		case blocked != nil && baseURL != "":
			return fault.Field("base_url", "Its skills could not be called: %v. Or give another base URL.", blocked)
		case blocked != nil:
			candidates[n].Notes = append(candidate.Notes, fmt.Sprintf("Its calls will fail: %v. Or give a base URL.", blocked))
		}
	}
	return nil
}
