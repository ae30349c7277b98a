// Command guest does what its input says, for the runner's tests.
package main

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"strings"
	"time"
)

var (
	calls int
	kept  [][]byte
)

func main() {
	var in struct {
		Do, Out, Log string
		Status       int
	}
	if err := json.NewDecoder(os.Stdin).Decode(&in); err != nil {
		panic(err)
	}
	calls++
	switch in.Do {
	case "look":
		_, err := os.ReadDir("/")
		_ = json.NewEncoder(os.Stdout).Encode(map[string]any{
			"calls": calls, "variables": os.Environ(), "files": err == nil, "random": rand.Text(), "now": time.Now(),
		})
	case "sleep":
		time.Sleep(time.Hour)
	case "hoard":
		for {
			kept = append(kept, make([]byte, 1<<20))
		}
	case "flood", "chatter":
		for to := map[string]*os.File{"flood": os.Stdout, "chatter": os.Stderr}[in.Do]; ; {
			_, _ = to.WriteString(strings.Repeat("x", 1<<16))
		}
	case "panic":
		panic("out of ideas")
	}
	_, _ = os.Stdout.WriteString(in.Out)
	_, _ = os.Stderr.WriteString(in.Log)
	os.Exit(in.Status)
}
