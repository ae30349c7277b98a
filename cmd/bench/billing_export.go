package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/prometheus/procfs"
)

// streamExports downloads a row for every call, and prints the most that the server held meanwhile.
func streamExports(ctx context.Context, in installation, from, to time.Time) error {
	fmt.Println("An export with a row for each call. Memory is the server's, in MiB.")
	fmt.Printf("%8s %9s %8s %14s %8s\n", "format", "file MiB", "seconds", "memory before", "at most")
	for _, format := range []string{"csv", "xlsx", "focus", "journal"} {
		before, began := in.resident(), time.Now()
		peak := in.watchMemory()
		size, err := in.download(ctx, fmt.Sprintf("/api/v1/billing/export?group=call&format=%s&from=%s&to=%s",
			format, from.Format(time.DateOnly), to.Format(time.DateOnly)))
		most := peak()
		if err != nil {
			return err
		}
		fmt.Printf("%8s %9d %8.1f %14s %8s\n", format, size>>20, time.Since(began).Seconds(), ifMeasured(before), ifMeasured(most))
	}
	return nil
}

// resident is the server's memory in MiB, or zero without /proc.
func (in installation) resident() float64 {
	server, _ := procfs.NewProc(in.server.cmd.Process.Pid)
	stat, _ := server.Stat()
	return float64(stat.ResidentMemory() >> 20)
}

// watchMemory samples until peak is called.
func (in installation) watchMemory() (peak func() float64) {
	result := make(chan float64)
	go func() {
		for most := 0.0; ; {
			most = max(most, in.resident())
			select {
			case result <- most:
				return
			case <-time.After(20 * time.Millisecond):
			}
		}
	}()
	return func() float64 { return <-result }
}

func (in installation) download(ctx context.Context, path string) (size int64, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, in.server.url+path, nil)
	if err != nil {
		return 0, err
	}
	request.Header.Set("Authorization", "Bearer "+in.admin.token)
	// The shared client would give up on a file that takes a minute to make.
	response, err := (&http.Client{Transport: client.Transport}).Do(request)
	if err != nil {
		return 0, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return 0, fmt.Errorf("%s answered %s", path, response.Status)
	}
	return io.Copy(io.Discard, response.Body)
}
