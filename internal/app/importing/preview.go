package importing

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/foreign"
	"skillyard/internal/gate"
	"skillyard/internal/identity"
	"skillyard/internal/text"
)

const (
	maxKey     = 400
	maxSummary = 200
)

// Preview reads a server or document and keeps what it offers. It publishes nothing. What the team has
// read before is brought up to date, and not kept twice.
func (s *Service) Preview(ctx context.Context, actor authz.Actor, slug string, origin Origin) (Detail, error) {
	team, err := s.TeamFor(ctx, actor, authz.Publish, slug)
	if err == nil {
		err = origin.check()
	}
	if err != nil {
		return Detail{}, err
	}
	i, err := s.refresh(ctx, actor, team, origin)
	if err != nil {
		return Detail{}, err
	}
	return s.detail(ctx, i)
}

// refresh reads an origin, and stores how it differs from the last reading.
func (s *Service) refresh(ctx context.Context, actor authz.Actor, team identity.Team, origin Origin) (Import, error) {
	if err := team.CheckOpen(); err != nil {
		return Import{}, err
	}
	reading, read, err := s.read(ctx, team.ID, origin)
	if err == nil {
		err = checkBindings(origin.Secrets, reading.Secrets)
	}
	if err != nil {
		return Import{}, err
	}
	var i Import
	if err := s.DB.Read(ctx).Omit("document").Limit(1).Find(&i, "team_id = ? AND identity = ?", team.ID, read.Identity).Error; err != nil {
		return i, err
	}
	suffix := i.Origin.SecretSuffix
	if i.ID == 0 {
		if suffix, err = read.freeSecretSuffix(s.DB.Read(ctx)); err != nil {
			return i, err
		}
	}
	if origin.inherit(i.Origin, reading.Secrets) || suffix != origin.SecretSuffix {
		origin.SecretSuffix = suffix
		if reading, read, err = s.read(ctx, team.ID, origin); err != nil {
			return i, err
		}
	}
	if i.ID == 0 && len(reading.Candidates)+len(reading.Skipped) == 0 {
		return i, fault.New(fault.InvalidRequest, "%s lists nothing to import.", read.Title)
	}
	tools, err := s.examine(ctx, team, &i, reading)
	if err != nil {
		return i, err
	}
	err = s.QuietChange(ctx, actor, func(ch *core.Change) error {
		if err := read.lock(ch.Tx); err != nil {
			return err
		}
		i = Import{TeamID: team.ID, Kind: read.Kind, Identity: read.Identity, Prefix: team.Slug, Watch: read.Kind == MCP, CreatedBy: actor.Name, CreatedAt: ch.Now}
		if err := ch.Omit("document").Limit(1).Find(&i, "team_id = ? AND identity = ?", team.ID, read.Identity).Error; err != nil {
			return err
		}
		i.Title, i.Address, i.Origin, i.Document, i.Secrets = read.Title, read.Address, read.Origin, read.Document, read.Secrets
		i.ReadAt, i.NextReadAt, i.ReadError = ch.Now, ch.Now.Add(readEvery), ""
		if err := ch.Save(&i).Error; err != nil {
			return err
		}
		return i.reconcile(ch, team, tools)
	})
	return i, err
}

// examine mends each candidate, and asks the gate about those that are not published as they are.
func (s *Service) examine(ctx context.Context, team identity.Team, i *Import, reading foreign.Reading) (tools []Tool, err error) {
	before, err := i.tools(s.DB.Read(ctx))
	if err != nil {
		return nil, err
	}
	stored, used := byKey(before), map[string]bool{}
	unique := func(written string) string {
		key := text.Clip(written, maxKey)
		for n := 2; used[key]; n++ {
			key = fmt.Sprintf("%s (%d)", text.Clip(written, maxKey), n)
		}
		used[key] = true
		return key
	}
	tools = make([]Tool, len(reading.Candidates))
	var examining errgroup.Group
	examining.SetLimit(checkedAtOnce)
	for n, candidate := range reading.Candidates {
		key := unique(candidate.Key)
		examining.Go(func() (err error) {
			tools[n], err = s.examineOne(ctx, team, key, candidate, stored[key])
			return err
		})
	}
	if err := examining.Wait(); err != nil {
		return nil, err
	}
	for _, skipped := range reading.Skipped {
		tools = append(tools, Tool{Key: unique(skipped.Key), Unfit: text.Clip(skipped.Reason, maxReason)})
	}
	return tools, nil
}

func (s *Service) examineOne(ctx context.Context, team identity.Team, key string, candidate foreign.Candidate, old Tool) (t Tool, err error) {
	if err := ctx.Err(); err != nil {
		return t, err
	}
	c := candidate.Mended()
	t = Tool{Key: key, Wanted: text.Clip(c.Name, maxKey), Summary: text.Clip(c.Description, maxSummary), Notes: c.Notes, Digest: c.Digest()}
	switch {
	case old.PublishedDigest == t.Digest, old.State == Fresh && old.Digest == t.Digest:
	case old.SkillID == nil:
		err = s.checkFirst(ctx, c)
	default:
		t.Offer, err = s.checkNext(ctx, team, old.ID, c)
	}
	if err == nil {
		t.Candidate = &c
	}
	t.Unfit, err = reasonOf(err)
	return t, err
}

// checkFirst makes the checks that need no catalogue. The run makes them all.
func (s *Service) checkFirst(ctx context.Context, c foreign.Candidate) error {
	files, err := c.FirstVersion(foreign.MendName(c.Name), foreign.Terms{})
	if err != nil {
		return err
	}
	report, err := s.config.Gate.Check(ctx, files, gate.Options{})
	if err != nil {
		return err
	}
	return report.Findings().Refusal()
}

func (s *Service) checkNext(ctx context.Context, team identity.Team, toolID int64, c foreign.Candidate) (*Offer, error) {
	var t Tool
	if err := s.DB.Read(ctx).Take(&t, toolID).Error; err != nil {
		return nil, err
	}
	t.Candidate = &c
	files, offer, err := nextVersion(s.DB.Read(ctx), team.ID, t)
	if err == nil {
		_, err = s.config.Publishing.AdmitOne(ctx, team, files)
	}
	return offer, err
}

func byKey(tools []Tool) map[string]Tool {
	all := make(map[string]Tool, len(tools))
	for _, tool := range tools {
		all[tool.Key] = tool
	}
	return all
}
