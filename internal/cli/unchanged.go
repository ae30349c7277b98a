package cli

import (
	"context"
	"errors"
	"slices"

	"skillyard/internal/client"
	"skillyard/internal/fault"
	"skillyard/internal/manifest"
)

// nothingNew reports whether the server refused an upload only because all of it is already published.
func nothingNew(err error) bool {
	refusal, ok := errors.AsType[*client.Error](err)
	return ok && refusal.Code == fault.Conflict && refusal.Findings.Has(manifest.RuleUnchanged) && len(refusal.Findings.Errors()) == 0
}

// isLatest reports whether the source is one skill that states no version, and is the team's latest
// version of it. The server would publish that again, as the next patch.
func (s source) isLatest(ctx context.Context, server *client.Client, team string) (bool, error) {
	skills, general := manifest.Read(s.files)
	if len(skills) != 1 || skills[0].Manifest.Version != "" || len(slices.Concat(general, skills[0].Findings).Errors()) > 0 {
		return false, nil
	}
	reply, err := server.Skill(ctx, skills[0].Manifest.Name)
	if refusal, ok := errors.AsType[*client.Error](err); ok && refusal.Code == fault.NotFound {
		return false, nil
	}
	if err != nil || reply.Value.Team != team || len(reply.Value.Versions) == 0 {
		return false, err
	}
	latest := reply.Value.Versions[0]
	return latest.Digest == skills[0].Files.Digest() && latest.Status != "archived" && latest.Rollout != "withdrawn", nil
}

func (c *publishCommand) sayNothingNew(t Terminal) {
	if c.JSON {
		t.json(map[string]any{"items": []client.Published{}, "unchanged": true})
	} else {
		t.say("Nothing new: everything in %s is already published with these files.", oneLine(c.Path))
	}
}

// news is a verdict's findings, less the advice and warnings on versions that are already published.
func news(verdict client.Verdict) manifest.Findings {
	findings := slices.Clone(verdict.Findings)
	for _, item := range verdict.Items {
		if !item.Findings.Has(manifest.RuleUnchanged) {
			continue
		}
		for _, old := range item.Findings {
			if at := slices.Index(findings, old); at >= 0 && old.Severity != manifest.Error {
				findings = slices.Delete(findings, at, at+1)
			}
		}
	}
	return findings
}
