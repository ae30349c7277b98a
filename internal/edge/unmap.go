package edge

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"syscall"
)

var (
	readOnlyMapping = regexp.MustCompile(`(?ms)^[0-9a-f]+-[0-9a-f]+ r-.p .*?^VmFlags`)
	noChangedPages  = regexp.MustCompile(`(?m)^(Anonymous|Swap): +0 kB$`)
)

type mapping struct{ start, end uintptr }

// unmapProgram lets go of the program's own pages. Most are the server's code, mapped only because the program
// started. The system maps again those that are used. Without /proc, it does nothing.
func unmapProgram() {
	program, err := os.Readlink("/proc/self/exe")
	if err != nil {
		return
	}
	smaps, _ := os.ReadFile("/proc/self/smaps")
	for _, m := range unchangedMappings(string(smaps), program) {
		_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, m.start, m.end-m.start, syscall.MADV_DONTNEED)
	}
}

// unchangedMappings finds a file's read-only mappings. It leaves out those that a loader or a debugger has written to,
// since what they wrote would be lost.
func unchangedMappings(smaps, file string) (found []mapping) {
	for _, entry := range readOnlyMapping.FindAllString(smaps, -1) {
		var m mapping
		head, _, _ := strings.Cut(entry, "\n")
		_, err := fmt.Sscanf(head, "%x-%x", &m.start, &m.end)
		if err == nil && strings.HasSuffix(head, " "+file) && len(noChangedPages.FindAllString(entry, -1)) == 2 {
			found = append(found, m)
		}
	}
	return found
}
