package origintest

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	"github.com/stretchr/testify/require"
)

// S3 is a private bucket, served by gofakes3 behind a check of each request's signature.
type S3 struct {
	Endpoint, Region, Bucket, AccessKey, SecretKey string
	// Downloads counts the requests for an object.
	Downloads atomic.Int64
	// Handler is the server, for a test that puts trouble in front of it.
	Handler http.Handler
	backend *s3mem.Backend
	t       testing.TB
}

// StartS3 serves an empty bucket until the test ends.
func StartS3(t testing.TB) *S3 {
	t.Helper()
	s := &S3{Region: "eu-west-1", Bucket: "skills", AccessKey: "test-access-key", SecretKey: "test-secret-key", backend: s3mem.New(), t: t}
	require.NoError(t, s.backend.CreateBucket(s.Bucket))
	buckets := gofakes3.New(s.backend).Server()
	s.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if code := s.refusal(r); code != "" {
			w.WriteHeader(http.StatusForbidden)
			_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code><Region>%s</Region></Error>", code, s.Region)
			return
		}
		if !r.URL.Query().Has("list-type") {
			s.Downloads.Add(1)
		}
		buckets.ServeHTTP(w, r)
	})
	server := httptest.NewServer(s.Handler)
	t.Cleanup(server.Close)
	s.Endpoint = server.URL
	return s
}

// Put stores objects by their keys.
func (s *S3) Put(objects map[string]string) {
	s.t.Helper()
	for key, content := range objects {
		headers := map[string]string{"Last-Modified": time.Now().UTC().Format(http.TimeFormat)}
		_, err := s.backend.PutObject(s.Bucket, key, headers, strings.NewReader(content), int64(len(content)), nil)
		require.NoError(s.t, err)
	}
}

// Delete removes an object.
func (s *S3) Delete(key string) {
	s.t.Helper()
	_, err := s.backend.DeleteObject(s.Bucket, key)
	require.NoError(s.t, err)
}

var authorization = regexp.MustCompile(`^AWS4-HMAC-SHA256 Credential=([^/]+)/(\d+/([^/]+)/s3/aws4_request), ?SignedHeaders=([^,]+), ?Signature=(\w+)$`)

// refusal checks Signature Version 4, which gofakes3 does not, and gives S3's code for what is wrong.
func (s *S3) refusal(r *http.Request) string {
	parts := authorization.FindStringSubmatch(r.Header.Get("Authorization"))
	if parts == nil {
		return "AccessDenied"
	}
	accessKey, scope, region, signed, signature := parts[1], parts[2], parts[3], parts[4], parts[5]
	lines := []string{r.Method, r.URL.EscapedPath(), strings.ReplaceAll(r.URL.Query().Encode(), "+", "%20")}
	headers := r.Header.Clone()
	headers.Set("Host", r.Host)
	for name := range strings.SplitSeq(signed, ";") {
		lines = append(lines, name+":"+headers.Get(name))
	}
	lines = append(lines, "", signed, r.Header.Get("X-Amz-Content-Sha256"))
	toSign := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", r.Header.Get("X-Amz-Date"), scope, sha256.Sum256([]byte(strings.Join(lines, "\n"))))
	sum := []byte("AWS4" + s.SecretKey)
	for _, step := range append(strings.Split(scope, "/"), toSign) {
		mac := hmac.New(sha256.New, sum)
		mac.Write([]byte(step))
		sum = mac.Sum(nil)
	}
	switch {
	case region != s.Region:
		return "AuthorizationHeaderMalformed"
	case accessKey != s.AccessKey:
		return "InvalidAccessKeyId"
	case signature != hex.EncodeToString(sum):
		return "SignatureDoesNotMatch"
	}
	return ""
}
