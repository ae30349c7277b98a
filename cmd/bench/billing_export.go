package main

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/prometheus/procfs"
)

// streamExport reads a row for every call, and prints the most that the server held meanwhile.
func streamExport(ctx context.Context, in installation, from, to time.Time) error {
	resident := func() int {
		server, _ := procfs.NewProc(in.server.cmd.Process.Pid)
		stat, _ := server.Stat()
		return stat.ResidentMemory()
	}
	before, began := resident(), time.Now()
	response, err := in.request(ctx, "/api/v1/billing/export?group=call&from="+from.Format(time.DateOnly)+"&to="+to.Format(time.DateOnly))
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the export answered %s", response.Status)
	}
	rows, size, peak := 0, 0, before
	lines := bufio.NewScanner(response.Body)
	for ; lines.Scan(); rows++ {
		if size += len(lines.Bytes()); rows%1000 == 0 {
			peak = max(peak, resident())
		}
	}
	fmt.Printf("Exported %d rows (%d MiB of CSV) in %.1f s. The server held %s MiB before, and at most %s MiB meanwhile.\n",
		rows-1, size>>20, time.Since(began).Seconds(), ifMeasured(float64(before>>20)), ifMeasured(float64(peak>>20)))
	return lines.Err()
}
