package sources

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"skillyard/internal/app/publishing"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/manifest"
	"skillyard/internal/origin"
	"skillyard/internal/text"
)

// maxStrays bounds the results that are about files and not skills.
const maxStrays = 100

// publishAll takes each changed skill through the gate by itself, so that a broken one holds back no other.
func (s *Service) publishAll(ctx context.Context, actor authz.Actor, source *Source, snapshot origin.Snapshot, everything bool) {
	source.Revision, source.LastCommit = snapshot.Revision, snapshot.Commit
	earlier, known := map[string]Result{}, map[string]string{}
	for _, r := range source.Results {
		earlier[r.Path], known[r.Path] = r, r.Name
	}
	skills, general := manifest.ReadAgain(snapshot.Files, known)
	results, progress := make([]Result, len(skills)), false
	publish := func(n int) {
		if ctx.Err() != nil {
			return
		}
		skill, r := skills[n], &results[n]
		*r = Result{Path: r.Path, Name: cmp.Or(text.Clip(skill.Manifest.Name, 100), r.Name), Version: text.Clip(skill.Manifest.Version, 100), Digest: r.Digest, Draft: r.Draft}
		if gap := slices.IndexFunc(snapshot.LeftOut, func(l origin.LeftOut) bool { return mayNeed(skill, l.Path) }); gap >= 0 {
			r.Outcome, r.Digest = Failed, ""
			r.Reason = text.Clip(fmt.Sprintf("It may need %s, which was left out. %s", snapshot.LeftOut[gap].Path, snapshot.LeftOut[gap].Reason), maxReason)
			return
		}
		version, err := s.config.Publishing.PublishFound(ctx, actor, source.TeamID, publishing.Found{
			Skill: skill, Commit: snapshot.Commit, Promote: source.Settings.Promote, OldDraft: r.Draft,
		})
		findings, _ := errors.AsType[manifest.Findings](err)
		switch {
		case len(findings.Errors()) > 0:
			r.fail(findings.Errors())
		case err != nil:
			r.Outcome, r.Reason = Failed, s.reasonOf(source.ID, err)
			// It is not the files' fault, so the next poll tries again.
			if fault.From(err).Code != fault.InvalidRequest {
				r.Digest, source.Revision = "", ""
			}
		case version.Version == string(catalog.Draft):
			r.Outcome, r.Commit, r.Draft = Drafted, version.SourceCommit, r.Digest
		default:
			r.Outcome, r.Commit, r.Version, r.Draft, progress = Published, version.SourceCommit, version.Version, "", true
		}
	}
	for n, skill := range skills {
		file, digest := text.Clip(skill.Source, maxReason), skill.Files.Digest()
		last := earlier[file]
		results[n] = last
		results[n].Path, results[n].Digest = file, digest
		// What the reader refuses can depend on other files, as when two describe the same version.
		if everything || last.Digest != digest || len(skill.Findings.Errors()) > 0 {
			publish(n)
		}
		if len(skill.Findings.Errors()) > 0 {
			results[n].Digest = ""
		}
	}
	for progress {
		progress = false
		for n := range results {
			if results[n].Waits {
				publish(n)
			}
		}
	}
	results = append(results, strays(skills, general, snapshot.LeftOut, earlier)...)
	failed := slices.DeleteFunc(slices.Clone(results), func(r Result) bool { return r.Outcome != Failed })
	source.Results, source.Failed = append(failed, slices.DeleteFunc(results, func(r Result) bool { return r.Outcome == Failed })...), len(failed)
}

func (r *Result) fail(findings manifest.Findings) {
	first := findings[0]
	r.Outcome, r.Waits = Failed, findings.Has("dependency-missing")
	r.Reason, r.Place = text.Clip(first.Reason+" "+first.Fix, maxReason), text.Clip(fmt.Sprintf("%s:%d", first.File, first.Line), maxReason)
}

// mayNeed reports whether a file is in a skill's folder. A skill that is only a manifest among others has no folder.
func mayNeed(skill manifest.Skill, file string) bool {
	if kind := skill.Manifest.Kind; len(skill.Files) == 1 && kind != manifest.Python && kind != manifest.Instructions {
		return false
	}
	return skill.Root == "." || strings.HasPrefix(file, skill.Root+"/") || path.Base(file) == "requirements.txt" && strings.HasPrefix("./"+skill.Root, strings.TrimSuffix("./"+file, "requirements.txt"))
}

// strays are the failures that belong to no skill: a manifest that cannot be read, or a file that was left out.
func strays(skills []manifest.Skill, general manifest.Findings, leftOut []origin.LeftOut, earlier map[string]Result) (results []Result) {
	for _, finding := range general.Errors() {
		file := text.Clip(finding.File, maxReason)
		r := Result{Path: file, Name: earlier[file].Name, Draft: earlier[file].Draft}
		r.fail(manifest.Findings{finding})
		results = append(results, r)
	}
	for _, l := range leftOut {
		if !slices.ContainsFunc(skills, func(skill manifest.Skill) bool { return mayNeed(skill, l.Path) }) {
			results = append(results, Result{Path: text.Clip(cmp.Or(l.Path, "."), maxReason), Outcome: Failed, Reason: "It was left out. " + l.Reason})
		}
	}
	return results[:min(len(results), maxStrays)]
}
