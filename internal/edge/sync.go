package edge

import (
	"context"
	"errors"
	"fmt"
	"time"

	"skillyard/internal/client"
	"skillyard/internal/device"
	"skillyard/internal/fault"
	"skillyard/internal/manifest"
)

const (
	requestTime  = 30 * time.Second
	downloadTime = 15 * time.Minute
)

// KeepInStep syncs now and at every interval, until ctx ends. It logs trouble when it begins or changes.
func (d *Device) KeepInStep(ctx context.Context, interval time.Duration) {
	var trouble string
	for {
		switch err := d.Sync(ctx); {
		case ctx.Err() != nil:
		case err != nil && err.Error() != trouble:
			trouble = err.Error()
			d.log.Warn("not in step with the server", "error", err)
		case err == nil && trouble != "":
			trouble = ""
			d.log.Info("in step with the server again")
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
	}
}

// Sync reports the counts, and makes the device hold what the server says that it should.
func (d *Device) Sync(ctx context.Context) error {
	asking, cancel := context.WithTimeout(ctx, requestTime)
	defer cancel()
	offered, err := d.server.EdgeHoldings(asking)
	refusal, refused := errors.AsType[*client.Error](err)
	if refused && d.Pulled() && (refusal.Code == fault.Unauthenticated || refusal.Code == fault.Forbidden) {
		return errors.Join(err, d.replace(&holdings{Refusal: refusal.Message}))
	} else if err != nil {
		return err
	}
	return errors.Join(d.report(ctx), d.pull(ctx, offered))
}

func (d *Device) report(ctx context.Context) error {
	return d.counts.report(func(batch []device.Count) error {
		ctx, cancel := context.WithTimeout(ctx, requestTime)
		defer cancel()
		ignored, err := d.server.ReportEdgeCounts(ctx, batch)
		if ignored > 0 {
			d.log.Warn("the server ignored counts of versions that it does not know as this team's", "counts", ignored)
		}
		return err
	})
}

// pull keeps the version that it held of a skill whose new bundle does not arrive whole.
func (d *Device) pull(ctx context.Context, offered client.EdgeHoldings) (err error) {
	before, next := d.held.Load(), &holdings{EdgeHoldings: offered}
	next.Items = nil
	for _, item := range offered.Items {
		failure := d.fetch(ctx, &skill{EdgeSkill: &item, folder: d.folder})
		if failure == nil {
			next.Items = append(next.Items, item)
			continue
		}
		err = errors.Join(err, fmt.Errorf("%s %s was not pulled: %w", item.Manifest.Name, item.Manifest.Version, failure))
		if before == nil {
			continue
		}
		if old := before.byName[manifest.NameKey(item.Manifest.Name)]; old != nil {
			next.Items = append(next.Items, *old.EdgeSkill)
		}
	}
	return errors.Join(err, d.replace(next))
}

func (d *Device) fetch(ctx context.Context, s *skill) error {
	if !digestPattern.MatchString(s.Digest) || !s.Manifest.Edge || s.Manifest.Price.Ceiling() > 0 || len(s.Manifest.Security.Egress) > 0 {
		return errors.New("it is not a free edge skill with a digest")
	}
	if d.folder.hasBundle(s.Digest) {
		return nil
	}
	defer d.resting.Reset(restAfter)
	ctx, cancel := context.WithTimeout(ctx, downloadTime)
	defer cancel()
	archive, err := d.server.EdgeBundle(ctx, s.Manifest.Name, s.Manifest.Version)
	if err == nil {
		err = d.folder.writeBundle(s.Digest, archive)
	}
	if err != nil {
		return err
	}
	d.log.Info("pulled", "skill", s.Manifest.Name, "version", s.Manifest.Version, "digest", s.Digest)
	if s.Manifest.Kind == manifest.WASM {
		// Now, so that its first caller need not wait. That caller would meet the same error.
		_ = d.runners.WASM.Warm(ctx, s.program())
	}
	return nil
}

// replace takes effect even if the disk fails, since the server may have withdrawn something.
func (d *Device) replace(next *holdings) error {
	changed, err := d.folder.writeHoldings(next)
	if changed || !d.Pulled() {
		d.hold(next)
	}
	return err
}
