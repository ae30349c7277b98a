package origin

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"
	"golang.org/x/sync/errgroup"

	"skillyard/internal/egress"
	"skillyard/internal/fault"
)

const (
	s3Downloads  = 8
	s3Attempts   = 3
	usualRegion  = "us-east-1"
	amazonS3     = "https://s3.amazonaws.com"
	bucketServer = "The S3 server"
)

// S3Config says which objects of which bucket.
type S3Config struct {
	// Endpoint is an http or https address with no path. Empty is Amazon's.
	Endpoint string
	// Region is, if empty, the one in an Amazon endpoint's name, or else us-east-1.
	Region string
	Bucket string
	// Prefix is a folder of the bucket. Empty is all of it.
	Prefix string
	// With no keys, requests are anonymous. The machine's own credentials are never used.
	AccessKey, SecretKey string
}

// S3 is a prefix in a bucket of Amazon S3, or of a server that is compatible.
type S3 struct {
	config   S3Config
	endpoint *url.URL
	guard    *egress.Guard
	limits   Limits
}

// plainWord is a region, or an error's code.
var plainWord = regexp.MustCompile(`^[\w-]{1,64}$`)

// NewS3 connects to nothing yet. It can refuse the fields "endpoint", "region", "bucket", "prefix" and "secret_key".
func NewS3(config S3Config, guard *egress.Guard, limits Limits) (*S3, error) {
	for _, field := range []*string{&config.Endpoint, &config.Region, &config.Bucket, &config.AccessKey, &config.SecretKey} {
		*field = strings.TrimSpace(*field)
	}
	endpoint, err := webAddress("endpoint", cmp.Or(config.Endpoint, amazonS3), amazonS3)
	if err != nil {
		return nil, err
	}
	prefix, err := subfolder("prefix", config.Prefix)
	if err != nil {
		return nil, err
	}
	config.Prefix = strings.TrimPrefix(prefix+"/", "./")
	config.Region = cmp.Or(config.Region, s3utils.GetRegionFromURL(*endpoint), usualRegion)
	s := &S3{config: config, endpoint: endpoint, guard: guard, limits: limits}
	_, err = s.client(&line{})
	switch {
	case err != nil || endpoint.Path != "":
		return nil, fault.Field("endpoint", "Give the server's own address, with no bucket or path, such as %s.", amazonS3)
	case !plainWord.MatchString(config.Region):
		return nil, fault.Field("region", "A region is a name such as eu-west-1.")
	case s3utils.CheckValidBucketName(config.Bucket) != nil:
		return nil, fault.Field("bucket", "Give the bucket's name alone: 3 to 63 letters, digits, dots and dashes.")
	case s3utils.CheckValidObjectNamePrefix(config.Prefix) != nil:
		return nil, fault.Field("prefix", "A prefix is at most 1,024 bytes of UTF-8.")
	case (config.AccessKey == "") != (config.SecretKey == ""):
		return nil, fault.Field("secret_key", "Give both an access key and its secret key, or neither for a public bucket.")
	}
	return s, nil
}

func (s *S3) client(l *line) (*minio.Core, error) {
	return minio.NewCore(s.endpoint.Host, &minio.Options{
		Creds:  credentials.NewStaticV4(s.config.AccessKey, s.config.SecretKey, ""),
		Secure: s.endpoint.Scheme == "https", Region: s.config.Region, Transport: listingsOnly{l}, MaxRetries: s3Attempts,
	})
}

// Revision sums up the objects' keys, sizes and ETags. It costs a request for each thousand objects.
func (s *S3) Revision(ctx context.Context) (string, error) {
	snapshot, err := s.look(ctx, false)
	return snapshot.Revision, err
}

// Fetch downloads the objects as they were listed, and fails if one changes meanwhile.
func (s *S3) Fetch(ctx context.Context) (Snapshot, error) { return s.look(ctx, true) }

func (s *S3) look(ctx context.Context, read bool) (Snapshot, error) {
	return online(ctx, s.guard, s.limits, bucketServer, func(ctx context.Context, l *line) (Snapshot, error) {
		client, err := s.client(l)
		if err != nil {
			return Snapshot{}, err
		}
		t := newTally(s.limits)
		files, err := s.list(ctx, client, t)
		if err != nil {
			return Snapshot{}, s.explain(err)
		}
		revision := t.revision(files)
		if !read {
			return Snapshot{Revision: revision}, nil
		}
		l.allow("The bucket's download", s.limits.Bytes)
		if err := s.download(ctx, client, t, files); err != nil {
			return Snapshot{}, s.explain(err)
		}
		return t.snapshot(revision), nil
	})
}

func (s *S3) list(ctx context.Context, client *minio.Core, t *tally) (files []listed, err error) {
	for object := range client.ListObjectsIter(ctx, s.config.Bucket, minio.ListObjectsOptions{Prefix: s.config.Prefix, Recursive: true, FetchOwner: new(false)}) {
		if object.Err != nil {
			return nil, object.Err
		}
		inside, ours := strings.CutPrefix(object.Key, s.config.Prefix)
		name, err := t.see(inside)
		if err != nil {
			return nil, err
		}
		// A console marks a folder with an empty object whose key ends in a slash.
		if !ours || name == "" || name == "." || strings.HasSuffix(inside, "/") {
			continue
		}
		taken, err := t.take(name, object.Size)
		if err != nil {
			return nil, err
		}
		if taken {
			files = append(files, listed{name: name, key: object.Key, size: object.Size, stamp: object.ETag})
		}
	}
	// The listing ends quietly when its context does.
	return files, ctx.Err()
}

func (s *S3) download(ctx context.Context, client *minio.Core, t *tally, files []listed) error {
	contents, reasons := make([][]byte, len(files)), make([]string, len(files))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(s3Downloads)
	for i, file := range files {
		group.Go(func() (err error) {
			contents[i], err = s.get(ctx, client, file)
			if minio.ToErrorResponse(err).Code == "InvalidObjectState" {
				reasons[i], err = "It is archived. Restore it to a storage class that can be read.", nil
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i, file := range files {
		if t.files[file.name] = contents[i]; reasons[i] != "" {
			t.drop(file.name, reasons[i])
		}
	}
	return nil
}

func (s *S3) get(ctx context.Context, client *minio.Core, file listed) ([]byte, error) {
	body, info, _, err := client.GetObject(ctx, s.config.Bucket, file.key, minio.GetObjectOptions{})
	if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }()
	if info.ETag != file.stamp {
		return nil, errChanged
	}
	return readExactly(body, file.size)
}

// explain uses our words and the error's code, and never the server's message, which may quote a key.
func (s *S3) explain(err error) error {
	if _, explained := errors.AsType[*fault.Error](err); explained {
		return err
	}
	answer := minio.ToErrorResponse(err)
	switch {
	case errors.Is(err, errChanged) || answer.Code == minio.NoSuchKey:
		return fault.New(fault.Unavailable, "The bucket changed while it was being read.")
	case answer.Code == minio.NoSuchBucket:
		return fault.New(fault.NotFound, "%s has no bucket named %s.", bucketServer, s.config.Bucket)
	case answer.Region != s.config.Region && plainWord.MatchString(answer.Region):
		return fault.New(fault.Unavailable, "The bucket is in the region %s, not %s.", answer.Region, s.config.Region)
	case answer.Code == "InvalidAccessKeyId":
		return fault.New(fault.Unavailable, "%s does not know the access key.", bucketServer)
	case answer.Code == "SignatureDoesNotMatch":
		return fault.New(fault.Unavailable, "%s refused the secret key.", bucketServer)
	case answer.Code == minio.AccessDenied && s.config.AccessKey == "":
		return fault.New(fault.Unavailable, "The bucket is not public. Give an access key and its secret key.")
	case answer.Code == minio.AccessDenied:
		return fault.New(fault.Unavailable, "The keys may not read the bucket. They need s3:ListBucket and s3:GetObject.")
	case answer.StatusCode >= http.StatusMultipleChoices && plainWord.MatchString(answer.Code):
		return fault.New(fault.Unavailable, "%s answered with status %d (%s).", bucketServer, answer.StatusCode, answer.Code)
	case answer.StatusCode >= http.StatusMultipleChoices:
		return fault.New(fault.Unavailable, "%s answered with status %d.", bucketServer, answer.StatusCode)
	}
	return notS3()
}

func notS3() error {
	return fault.New(fault.Unavailable, "The answer was cut short, or is not an S3 server's. Check the endpoint.")
}

// listingsOnly refuses a web page in place of a listing, which the client would take for an empty bucket.
type listingsOnly struct{ *line }

// RoundTrip looks at how a listing starts.
func (l listingsOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := l.line.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusOK || !request.URL.Query().Has("list-type") {
		return response, err
	}
	body := bufio.NewReader(response.Body)
	if start, _ := body.Peek(1024); !bytes.Contains(start, []byte("ListBucketResult")) {
		l.abort(notS3())
		_ = response.Body.Close()
		return nil, context.Canceled
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{body, response.Body}
	return response, nil
}
