//go:build seaweedfs

package origin_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"skillyard/internal/fault"
	"skillyard/internal/origin"
	"skillyard/internal/origin/origintest"
)

const seaweedIdentities = `{"identities": [
	{"name": "writer", "credentials": [{"accessKey": "writer", "secretKey": "writer-secret"}], "actions": ["Admin"]},
	{"name": "reader", "credentials": [{"accessKey": "reader", "secretKey": "reader-secret"}], "actions": ["Read", "List"]},
	{"name": "lister", "credentials": [{"accessKey": "lister", "secretKey": "lister-secret"}], "actions": ["List"]}]}`

// startSeaweedFS serves the empty bucket "skills" on loopback, and returns a client that may write to it.
func startSeaweedFS(t *testing.T) *minio.Client {
	dir := t.TempDir()
	origintest.Write(t, dir, files{"s3.json": seaweedIdentities})
	args := []string{
		"-logtostderr", "server", "-dir=.", "-ip=127.0.0.1", "-master.telemetry=false", "-master.volumeSizeLimitMB=16", "-volume.max=32", "-volume.minFreeSpace=0",
		"-filer.localSocket=filer.sock", "-s3", "-s3.config=s3.json", "-s3.localSocket=s3.sock", "-s3.port.iceberg=0",
	}
	ports := freePorts(t, 8)
	for i, part := range []string{"s3", "master", "volume", "filer"} {
		args = append(args, fmt.Sprintf("-%s.port=%d", part, ports[2*i]), fmt.Sprintf("-%s.port.grpc=%d", part, ports[2*i+1]))
	}
	log, err := os.Create(filepath.Join(dir, "log"))
	require.NoError(t, err)
	server := exec.CommandContext(t.Context(), "weed", args...)
	server.Dir, server.Env, server.Stderr = dir, []string{"HOME=" + dir, "TMPDIR=" + dir}, log
	require.NoError(t, server.Start(), "run .ci/test-s3")
	t.Cleanup(func() {
		_, _ = server.Wait(), log.Close()
		if t.Failed() {
			printed, _ := os.ReadFile(log.Name())
			t.Logf("%s", printed[max(0, len(printed)-4000):])
		}
	})

	client, err := minio.New(fmt.Sprint("127.0.0.1:", ports[0]), &minio.Options{Creds: credentials.NewStaticV4("writer", "writer-secret", ""), Region: "us-east-1"})
	require.NoError(t, err)
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		assert.NoError(c, client.MakeBucket(t.Context(), "skills", minio.MakeBucketOptions{}))
	}, 2*time.Minute, 200*time.Millisecond)
	return client
}

func freePorts(t *testing.T, count int) (ports []int) {
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		defer func() { _ = listener.Close() }()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

func TestSeaweedFSIsReadAsABucket(t *testing.T) {
	client := startSeaweedFS(t)
	put := func(prefix string, objects files) {
		var uploads errgroup.Group
		uploads.SetLimit(8)
		for key, content := range objects {
			uploads.Go(func() error {
				_, err := client.PutObject(t.Context(), "skills", prefix+key, strings.NewReader(content), int64(len(content)),
					minio.PutObjectOptions{PartSize: 5 << 20, DisableContentSha256: true})
				return err
			})
		}
		require.NoError(t, uploads.Wait())
	}
	open := func(bucket, prefix, accessKey, secretKey string) *origin.S3 {
		config := origin.S3Config{Endpoint: client.EndpointURL().String(), Bucket: bucket, Prefix: prefix, AccessKey: accessKey, SecretKey: secretKey}
		s, err := origin.NewS3(config, allowing(t, client.EndpointURL().Host), origin.LimitsFor(8<<20))
		require.NoError(t, err)
		return s
	}

	wanted := files{"a/skill.yaml": "one", "天气 a+b%20.md": "雨", "empty": "", "in-two-parts": strings.Repeat("x", 6<<20)}
	put("team/", wanted)
	put("", files{"team/folder/": "", "team/.DS_Store": "x", "team-two/other": "x"})
	team := open("skills", "team", "reader", "reader-secret")
	first, kept, leftOut := fetch(t, team)
	require.True(t, assert.ObjectsAreEqual(wanted, kept), "%v", first.Files.Paths())
	require.Empty(t, leftOut)

	put("", files{"team-two/other": "y"})
	require.Equal(t, first.Revision, revision(t, team))
	put("", files{"team/a/skill.yaml": "two"})
	second := revision(t, team)
	require.NotEqual(t, first.Revision, second)
	require.NoError(t, client.RemoveObject(t.Context(), "skills", "team/empty", minio.RemoveObjectOptions{}))
	require.NotEqual(t, second, revision(t, team))

	twoPages := files{}
	for i := range 1001 {
		twoPages[fmt.Sprintf("folder%d/file%d", i%7, i)] = fmt.Sprint(i)
	}
	put("many/", twoPages)
	_, kept, _ = fetch(t, open("skills", "many", "reader", "reader-secret"))
	require.Equal(t, twoPages, kept)

	refused(t, open("skills", "team", "", ""), fault.Unavailable, "not public")
	refused(t, open("skills", "team", "nobody", "reader-secret"), fault.Unavailable, "not know the access key")
	refused(t, open("skills", "team", "reader", "wrong"), fault.Unavailable, "refused the secret key")
	refused(t, open("skills", "team", "lister", "lister-secret"), fault.Unavailable, "s3:GetObject")
	refused(t, open("other", "", "reader", "reader-secret"), fault.NotFound, "no bucket named other")
}
