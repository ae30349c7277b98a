// Package environment is the use cases of what skills are given: their teams' settings and secrets,
// the keys that seal those, and host folders.
package environment

import (
	"context"
	"errors"
	"slices"
	"strings"

	"skillyard/internal/app/core"
	"skillyard/internal/catalog"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/identity"
	"skillyard/internal/manifest"
	"skillyard/internal/secrets"
	"skillyard/internal/vault"
)

const cacheSize = 10_000

// Service holds the use cases.
type Service struct {
	*core.Core
	keys       *vault.Keyring
	dataFolder string
	cache      *db.Cache[need, supply]
}

// need is all that decides an environment.
type need struct {
	skillID, teamID int64
	names           string
	folders         bool
}

// supply keeps a refusal too, so that calls to a skill that lacks a secret cost no query either.
type supply struct {
	environment *gateway.Environment
	refusal     *fault.Error
}

// New returns the use cases. No skill is ever shown dataFolder.
func New(c *core.Core, keys *vault.Keyring, dataFolder string) *Service {
	return &Service{Core: c, keys: keys, dataFolder: dataFolder, cache: db.NewCache[need, supply](c.DB, cacheSize)}
}

// For returns what a version of a skill runs with, which is nil if it declares no variables and has
// no folders. Whatever it lacks is an UNAVAILABLE fault.
func (s *Service) For(ctx context.Context, listing *catalog.Listing, m *manifest.Manifest) (*gateway.Environment, error) {
	wanted := need{listing.ID, listing.TeamID, strings.Join(m.EnvVars, " "), m.Kind == manifest.Python}
	if wanted.names == "" && !wanted.folders {
		return nil, nil
	}
	got, err := s.cache.Get(wanted, func() (supply, error) {
		environment, lacks, err := s.gather(s.DB.Read(ctx), listing.ID, listing.TeamID, m)
		if len(lacks) > 0 {
			return supply{refusal: fault.New(fault.Unavailable, "%s cannot run yet. %s", listing.Name, strings.Join(lacks, " "))}, err
		}
		return supply{environment: environment}, err
	})
	if err == nil && got.refusal != nil {
		refusal := *got.refusal
		return nil, &refusal
	}
	return got.environment, err
}

// ForUpload returns as much as there is of what a skill would run with if the team published it,
// and a sentence for each kind of thing that it would lack.
func (s *Service) ForUpload(ctx context.Context, teamID int64, m *manifest.Manifest) (*gateway.Environment, []string, error) {
	tx := s.DB.Read(ctx)
	var skillID int64
	if listing, err := catalog.Find(tx, m.Name); err == nil && listing.TeamID == teamID {
		skillID = listing.ID
	} else if err != nil && !fault.Is(err, fault.NotFound) {
		return nil, nil, err
	}
	return s.gather(tx, skillID, teamID, m)
}

func (s *Service) gather(tx db.Tx, skillID, teamID int64, m *manifest.Manifest) (*gateway.Environment, []string, error) {
	environment := &gateway.Environment{Variables: map[string]string{}}
	lacks, err := s.addVariables(tx, environment, teamID, m.EnvVars)
	if err != nil {
		return nil, nil, err
	}
	if m.Kind == manifest.Python {
		folders, err := secrets.Folders(tx, skillID, teamID)
		if err != nil {
			return nil, nil, err
		}
		for _, f := range folders {
			// A link put in the folder's place since would lead somewhere that nobody granted.
			if resolved, err := secrets.ResolveFolder(f.Path, s.dataFolder); err == nil && resolved == f.Path {
				environment.Folders = append(environment.Folders, gateway.Folder{Name: f.Name, Path: f.Path})
			} else {
				lacks = append(lacks, "Its folder "+f.Name+" is no longer where it was granted. An administrator can grant it again, or withdraw it, at /admin/secrets.")
			}
		}
	}
	if len(m.EnvVars) == 0 && len(environment.Folders) == 0 {
		environment = nil
	}
	return environment, lacks, nil
}

func (s *Service) addVariables(tx db.Tx, environment *gateway.Environment, teamID int64, names []string) (lacks []string, err error) {
	variables, err := secrets.Named(tx, teamID, names)
	if err != nil {
		return nil, err
	}
	unset := slices.Clone(names)
	var locked, damaged []string
	for _, v := range variables {
		unset = slices.DeleteFunc(unset, func(name string) bool { return name == v.Name })
		switch value, err := v.Value(s.keys); {
		case errors.Is(err, vault.ErrUnknownKey):
			locked = append(locked, v.Name)
		case err != nil:
			damaged = append(damaged, v.Name)
		default:
			environment.Variables[v.Name] = value
			if v.Secret {
				environment.Secret = append(environment.Secret, v.Name)
			}
		}
	}
	if len(environment.Variables) == len(names) {
		return nil, nil
	}
	team, err := identity.TeamByID(tx, teamID)
	page := "/teams/" + team.Slug + "/secrets"
	if len(unset) > 0 {
		lacks = append(lacks, "No value is set for "+strings.Join(unset, ", ")+": an owner or maintainer of "+team.Name+" can set one at "+page+".")
	}
	if len(locked) > 0 {
		lacks = append(lacks, "This server lacks the key that sealed "+strings.Join(locked, ", ")+": its operator can add that key to --secret-key, or the team can set the value again at "+page+".")
	}
	if len(damaged) > 0 {
		lacks = append(lacks, "What is stored for "+strings.Join(damaged, ", ")+" has been altered: the team can set the value again at "+page+".")
	}
	return lacks, err
}
