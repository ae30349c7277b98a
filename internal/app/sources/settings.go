package sources

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"skillyard/internal/fault"
	"skillyard/internal/manifest"
	"skillyard/internal/origin"
	"skillyard/internal/text"
)

const (
	maxSetting     = 500
	minPollSeconds = 10
	maxPollSeconds = 24 * 60 * 60
)

var pollEvery = map[Kind]time.Duration{Git: time.Minute, S3: time.Minute, Folder: 10 * time.Second}

// Settings say where a source is. They name team secrets, and hold none. Their JSON is stored.
type Settings struct {
	URL             string `json:"url,omitempty" doc:"git: the http or https address to clone from."`
	Ref             string `json:"ref,omitempty" doc:"git: a branch or tag. Without it, the default branch."`
	Path            string `json:"path,omitempty" doc:"git: a folder of the repository. folder: the whole path on the server."`
	TokenSecret     string `json:"token_secret,omitempty" doc:"git: the name of the team's secret that holds a token."`
	WebhookSecret   string `json:"webhook_secret,omitempty" doc:"git: the name of the team's secret that signs the webhook."`
	Endpoint        string `json:"endpoint,omitempty" doc:"s3: without it, Amazon's."`
	Region          string `json:"region,omitempty"`
	Bucket          string `json:"bucket,omitempty"`
	Prefix          string `json:"prefix,omitempty"`
	AccessKeySecret string `json:"access_key_secret,omitempty" doc:"s3: the name of the team's secret that holds the access key's id."`
	SecretKeySecret string `json:"secret_key_secret,omitempty" doc:"s3: the name of the team's secret that holds the secret key."`
	Promote         bool   `json:"promote,omitempty" doc:"Sends all calls to a new version at once."`
	PollSeconds     int    `json:"poll_seconds,omitempty" doc:"How often it is read, from 10 to 86400. Without it, 60, or 10 for a folder."`
}

// Interval is the time between two polls.
func (o *Settings) Interval(kind Kind) time.Duration {
	return cmp.Or(time.Duration(o.PollSeconds)*time.Second, pollEvery[kind])
}

var fieldsOf = map[Kind][]string{
	Git:    {"url", "ref", "path", "token_secret", "webhook_secret"},
	S3:     {"endpoint", "region", "bucket", "prefix", "access_key_secret", "secret_key_secret"},
	Folder: {"path"},
}

// Fields gives each text by its name in a form and in the API.
func (o *Settings) Fields() map[string]*string {
	return map[string]*string{
		"url": &o.URL, "ref": &o.Ref, "path": &o.Path, "token_secret": &o.TokenSecret, "webhook_secret": &o.WebhookSecret,
		"endpoint": &o.Endpoint, "region": &o.Region, "bucket": &o.Bucket, "prefix": &o.Prefix,
		"access_key_secret": &o.AccessKeySecret, "secret_key_secret": &o.SecretKeySecret,
	}
}

func (o *Settings) check(kind Kind) (err error) {
	if fieldsOf[kind] == nil {
		return fault.Field("kind", "The kind is git, s3 or folder.")
	}
	for name, value := range o.Fields() {
		switch *value, err = text.Optional(name, *value, maxSetting); {
		case err != nil:
			return err
		case *value == "":
		case !slices.Contains(fieldsOf[kind], name):
			return fault.Field(name, "A source of the kind %s takes no %s.", kind, name)
		case strings.HasSuffix(name, "_secret") && (!manifest.IsVariableName(*value) || manifest.IsReservedVariable(*value)):
			return fault.Field(name, "Give the name of one of the team's secrets, such as GIT_TOKEN, and not its value.")
		}
	}
	if o.PollSeconds != 0 && (o.PollSeconds < minPollSeconds || o.PollSeconds > maxPollSeconds) {
		return fault.Field("poll_seconds", "Give a whole number from %d seconds to %d, which is a day.", minPollSeconds, maxPollSeconds)
	}
	if (o.AccessKeySecret == "") != (o.SecretKeySecret == "") {
		return fault.Field("secret_key_secret", "Name a secret for both keys, or for neither if the bucket is public.")
	}
	return nil
}

func (o *Settings) address(kind Kind) string {
	switch kind {
	case Git:
		address := strings.TrimRight(o.URL, "/")
		if folder := path.Clean("/" + o.Path); folder != "/" {
			address += " " + folder
		}
		if o.Ref != "" {
			address += " at " + o.Ref
		}
		return address
	case S3:
		return cmp.Or(strings.TrimRight(o.Endpoint, "/"), "s3:/") + path.Join("/", o.Bucket, o.Prefix)
	}
	return path.Clean(o.Path)
}

// secrets reads the team's secrets of those names that are not empty.
func (s *Service) secrets(ctx context.Context, teamID int64, names ...string) (map[string]string, error) {
	names = slices.Compact(slices.DeleteFunc(names, func(name string) bool { return name == "" }))
	if len(names) == 0 {
		return nil, nil
	}
	environment, lacks, err := s.config.Environment.ForUpload(ctx, teamID, &manifest.Manifest{EnvVars: names})
	if err != nil {
		return nil, err
	}
	if len(lacks) > 0 {
		return nil, fault.New(fault.Unavailable, "%s", strings.Join(lacks, " "))
	}
	return environment.Variables, nil
}

// open connects to nothing yet.
func (s *Service) open(ctx context.Context, source Source, secrets map[string]string) (origin.Origin, error) {
	o, limits := source.Settings, origin.LimitsFor(s.config.MaxBundleBytes)
	switch source.Kind {
	case Git:
		return origin.NewGit(origin.GitConfig{URL: o.URL, Ref: o.Ref, Path: o.Path, Token: secrets[o.TokenSecret]}, s.config.Guard, limits)
	case S3:
		return origin.NewS3(origin.S3Config{
			Endpoint: o.Endpoint, Region: o.Region, Bucket: o.Bucket, Prefix: o.Prefix,
			AccessKey: secrets[o.AccessKeySecret], SecretKey: secrets[o.SecretKeySecret],
		}, s.config.Guard, limits)
	}
	return s.openFolder(ctx, source)
}
