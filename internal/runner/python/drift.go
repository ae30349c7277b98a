package python

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/runner/python/wheels"
)

const driftNoticeTime = 10 * time.Second

// drifts tells of each version's drift once, and again only if the version has worked in between.
type drifts struct {
	tell func(context.Context, *gateway.Program, string)
	log  *slog.Logger
	told sync.Map
}

func drifted(drift *wheels.Drift) gateway.Reply {
	err := fault.New(fault.SkillFailed, "The skill was not loaded, as its packages are not the ones it was published with. %s", drift.Reason)
	return gateway.Reply{Outcome: gateway.NotSent, Err: err.Because(drift)}
}

func (d *drifts) notice(ctx context.Context, program *gateway.Program, reply gateway.Reply) {
	skill := program.Manifest
	if len(skill.Packages) == 0 {
		return
	}
	version := [3]string{skill.Name, skill.Version, program.Digest}
	if reply.Outcome != gateway.NotSent {
		d.told.Delete(version)
	}
	drift, ok := errors.AsType[*wheels.Drift](replyError(reply))
	if !ok {
		return
	}
	if _, told := d.told.LoadOrStore(version, true); told {
		return
	}
	d.log.Error("a skill's packages have drifted", "skill", skill.Name, "version", skill.Version, "reason", drift.Reason, "folder", drift.Folder)
	if d.tell != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), driftNoticeTime)
		defer cancel()
		d.tell(ctx, program, drift.Reason)
	}
}
