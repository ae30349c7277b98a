package python

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

type wheel struct {
	file    string
	content []byte
}

func (w wheel) sum() string { return fmt.Sprintf("%x", sha256.Sum256(w.content)) }

// newWheel holds one module, named as the package. more holds pairs of a path and its content.
func newWheel(t testing.TB, name, version, code, requires string, more ...string) wheel {
	t.Helper()
	info := name + "-" + version + ".dist-info/"
	if requires != "" {
		requires = "Requires-Dist: " + requires + "\n"
	}
	files := append([]string{
		name + ".py", code,
		info + "METADATA", "Metadata-Version: 2.1\nName: " + name + "\nVersion: " + version + "\n" + requires,
		info + "WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		info + "RECORD", "",
	}, more...)
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for i := 0; i < len(files); i += 2 {
		file, err := archive.Create(files[i])
		require.NoError(t, err)
		_, err = io.WriteString(file, files[i+1])
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return wheel{name + "-" + version + "-py3-none-any.whl", packed.Bytes()}
}

// index is a package index on the loopback interface. It answers nothing while it is locked.
type index struct {
	sync.Mutex
	url       string
	files     map[string][]byte
	downloads []string
}

func newIndex(t testing.TB, wheels ...wheel) *index {
	x := &index{files: map[string][]byte{}}
	x.put(wheels...)
	server := httptest.NewServer(x)
	t.Cleanup(server.Close)
	t.Setenv("no_proxy", "127.0.0.1")
	x.url = server.URL
	return x
}

func (x *index) put(wheels ...wheel) {
	x.Lock()
	defer x.Unlock()
	for _, w := range wheels {
		x.files[w.file] = w.content
	}
}

func (x *index) downloaded() []string {
	x.Lock()
	defer x.Unlock()
	return x.downloads
}

func (x *index) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	x.Lock()
	defer x.Unlock()
	name := strings.Trim(r.URL.Path, "/")
	if content, ok := x.files[name]; ok {
		x.downloads = append(x.downloads, name)
		_, _ = w.Write(content)
		return
	}
	w.Header().Set("Content-Type", "text/html")
	for file := range x.files {
		if strings.HasPrefix(file, name+"-") {
			_, _ = fmt.Fprintf(w, `<a href="/%s">%[1]s</a>`, file)
		}
	}
}
