package origin_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/fault"
	"skillyard/internal/origin"
	"skillyard/internal/origin/origintest"
)

func configOf(s *origintest.S3) origin.S3Config {
	return origin.S3Config{Endpoint: s.Endpoint, Region: s.Region, Bucket: s.Bucket, AccessKey: s.AccessKey, SecretKey: s.SecretKey}
}

func bucket(t *testing.T, server *origintest.S3, limits origin.Limits, change func(*origin.S3Config)) *origin.S3 {
	config := configOf(server)
	change(&config)
	s, err := origin.NewS3(config, allowing(t, "127.0.0.1"), limits)
	require.NoError(t, err)
	return s
}

func asItIs(*origin.S3Config) {}

func behind(t *testing.T, handler http.HandlerFunc) func(*origin.S3Config) {
	return func(c *origin.S3Config) { c.Endpoint = serve(t, handler) }
}

func TestS3ReadsAPrefix(t *testing.T) {
	t.Parallel()
	server := origintest.StartS3(t)
	server.Put(files{
		"team/": "", "team/a/": "", "team/a/skill.yaml": "one", "team/天气 a+b.md": "雨", "team/empty": "", "team/.DS_Store": "x",
		"team/../up": "x", "team/huge": strings.Repeat("x", 1<<20+1), "team-two/other": "x",
	})
	s := bucket(t, server, usual, func(c *origin.S3Config) { c.Prefix, c.SecretKey = "/team", c.SecretKey+"\n" })
	first := revision(t, s)
	require.Zero(t, server.Downloads.Load(), "a revision needs no download")

	snapshot, kept, leftOut := fetch(t, s)
	require.Empty(t, snapshot.Commit)
	require.Equal(t, files{"a/skill.yaml": "one", "天气 a+b.md": "雨", "empty": ""}, kept)
	require.Len(t, leftOut, 2)
	require.Contains(t, leftOut["../up"], "outside")
	require.Contains(t, leftOut["huge"], "1.0 MiB")

	server.Put(files{"team/a/skill.yaml": "one", "team-two/other": "y"})
	require.Equal(t, first, revision(t, s))
	server.Put(files{"team/a/skill.yaml": "two"})
	second := revision(t, s)
	require.NotEqual(t, first, second)
	server.Delete("team/empty")
	require.NotEqual(t, second, revision(t, s))
}

func TestS3ReadsEveryPage(t *testing.T) {
	t.Parallel()
	server, wanted := origintest.StartS3(t), files{}
	for i := range 1001 {
		wanted[fmt.Sprint("file", i)] = fmt.Sprint(i)
	}
	server.Put(wanted)
	_, kept, _ := fetch(t, bucket(t, server, usual, asItIs))
	require.Equal(t, wanted, kept)

	refused(t, bucket(t, server, with(func(l *origin.Limits) { l.Files = 1000 }), asItIs), fault.TooLarge, "limit of 1000 files")
	refused(t, bucket(t, server, with(func(l *origin.Limits) { l.Bytes = 100 }), asItIs), fault.TooLarge, "limit of 100 B")
	require.EqualValues(t, 1001, server.Downloads.Load(), "a refusal needs no download")
}

func TestS3UsesOnlyTheKeysThatItIsGiven(t *testing.T) {
	server := origintest.StartS3(t)
	t.Setenv("AWS_ACCESS_KEY_ID", server.AccessKey)
	t.Setenv("AWS_SECRET_ACCESS_KEY", server.SecretKey)
	for words, change := range map[string]func(*origin.S3Config){
		"not public":                  func(c *origin.S3Config) { c.AccessKey, c.SecretKey = "", "" },
		"not know the access key":     func(c *origin.S3Config) { c.AccessKey = "wrong" },
		"refused the secret key":      func(c *origin.S3Config) { c.SecretKey = "wrong" },
		"region eu-west-1, not us-ea": func(c *origin.S3Config) { c.Region = "" },
	} {
		refused(t, bucket(t, server, usual, change), fault.Unavailable, words)
	}
	refused(t, bucket(t, server, usual, func(c *origin.S3Config) { c.Bucket = "other" }), fault.NotFound, "no bucket named other")
}

func TestS3ObeysTheEgressRules(t *testing.T) {
	t.Parallel()
	server := origintest.StartS3(t)
	s, err := origin.NewS3(configOf(server), allowing(t), usual)
	require.NoError(t, err)
	refused(t, s, fault.Unavailable, "--allow-egress "+strings.TrimPrefix(server.Endpoint, "http://"))
	refused(t, bucket(t, server, usual, func(c *origin.S3Config) { c.Endpoint = redirectTo(t, c.Endpoint) }), fault.Unavailable, "status 302")
}

func TestS3RefusesWrongSettings(t *testing.T) {
	for field, config := range map[string]origin.S3Config{
		"endpoint":   {Endpoint: "https://s3.test/skills", Bucket: "skills"},
		"region":     {Region: "Europe (Ireland)", Bucket: "skills"},
		"bucket":     {Bucket: "s3://skills/team"},
		"prefix":     {Bucket: "skills", Prefix: "../other"},
		"secret_key": {Bucket: "skills", AccessKey: "alone"},
	} {
		_, err := origin.NewS3(config, allowing(t), usual)
		requireField(t, field, err)
	}
}

func TestS3NamesWhatIsWrongWithAServer(t *testing.T) {
	t.Parallel()
	server := origintest.StartS3(t)
	server.Put(files{"a": "one", "b": "one"})
	refused(t, bucket(t, server, with(func(l *origin.Limits) { l.Time = 100 * time.Millisecond }), behind(t, stall)), fault.Timeout, "limit of 100ms")
	refused(t, bucket(t, server, usual, behind(t, webPage)), fault.Unavailable, "not an S3 server's")

	var pages atomic.Int64
	refused(t, bucket(t, server, usual, behind(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, "<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>%d</NextContinuationToken></ListBucketResult>", pages.Add(1))
	})), fault.TooLarge, "limit of 1000 pages")
	require.EqualValues(t, 1000, pages.Load())

	atB := func(trouble http.HandlerFunc) *origin.S3 {
		return bucket(t, server, usual, behind(t, func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/b") {
				trouble(w, r)
			} else {
				server.Handler.ServeHTTP(w, r)
			}
		}))
	}
	refused(t, atB(func(w http.ResponseWriter, r *http.Request) {
		server.Put(files{"b": "two"})
		server.Handler.ServeHTTP(w, r)
	}), fault.Unavailable, "changed while")
	_, kept, leftOut := fetch(t, atB(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusForbidden)
		_, _ = io.WriteString(w, "<Error><Code>InvalidObjectState</Code></Error>")
	}))
	require.Equal(t, files{"a": "one"}, kept)
	require.Contains(t, leftOut["b"], "archived")
}
