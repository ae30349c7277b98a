//go:build chaos

package replicas

import (
	"bufio"
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/db/cluster"
	"skillyard/internal/db/dbtest"
	"skillyard/internal/money"
	st "skillyard/internal/servertest"
)

var (
	faultCount = flag.Int("faults", 100, "how many faults to cause")
	seed       = flag.Uint64("seed", 1, "chooses the faults, their order and their victims")
	smallDisk  = flag.String("disk", "", "set by the test for itself, inside its namespace")
)

const diskSize = 768 << 20

// chaos is a fleet under load, with its database and data folders on a small disk.
type chaos struct {
	*fleet
	random   *rand.Rand
	database *cluster.Cluster
	relay    *dbtest.Relay
	load     *load
}

func TestChaos(t *testing.T) {
	if *smallDisk == "" {
		runInNamespace(t)
		return
	}
	c := startChaos(t)
	stopLoad := c.load.start(t, *seed)
	defer stopLoad()
	recoveries := map[string][]time.Duration{}
	for i, f := range c.deal(*faultCount) {
		c.topUp()
		time.Sleep(time.Duration(c.random.IntN(500)) * time.Millisecond)
		f.cause(c)
		ended := time.Now()
		c.awaitRecovery()
		recoveries[f.name] = append(recoveries[f.name], time.Since(ended))
		fmt.Printf("%3d  %-42s recovered in %s\n", i+1, f.name, time.Since(ended).Round(time.Millisecond))
	}
	stopLoad()
	c.awaitSweep()
	c.load.repeatKeyed()

	fmt.Printf("\n%d faults with seed %d. Seconds until every replica took a paid call again:\n", *faultCount, *seed)
	for _, name := range slices.Sorted(maps.Keys(recoveries)) {
		times := slices.Sorted(slices.Values(recoveries[name]))
		fmt.Printf("%3d  %-42s median %.1f, longest %.1f\n", len(times), name, times[len(times)/2].Seconds(), slices.Max(times).Seconds())
	}
	c.audit()
}

// runInNamespace runs the test again where it has a tmpfs of its own, and sees no process but its own.
// The servers' logs, which are full of the faults, go to a file that is kept if the test fails.
func runInNamespace(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	disk := t.TempDir()
	inner := exec.Command("bwrap", "--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "--die-with-parent",
		"--size", fmt.Sprint(diskSize), "--tmpfs", disk,
		self, "-test.run=^TestChaos$", "-test.v", "-disk="+disk, fmt.Sprint("-faults=", *faultCount), fmt.Sprint("-seed=", *seed))
	inner.Stderr = os.Stderr
	out, err := inner.StdoutPipe()
	require.NoError(t, err)
	log, err := os.CreateTemp("", "skillyard-chaos-*.log")
	require.NoError(t, err)
	defer func() { _ = log.Close() }()
	require.NoError(t, inner.Start())
	lines := bufio.NewReader(out)
	for line, err := lines.ReadString('\n'); err == nil; line, err = lines.ReadString('\n') {
		_, _ = log.WriteString(line)
		if !strings.Contains(line, " level=") {
			fmt.Print(line)
		}
	}
	require.NoError(t, inner.Wait(), "the servers' log is in %s", log.Name())
	require.NoError(t, os.Remove(log.Name()))
}

func startChaos(t *testing.T) *chaos {
	c := &chaos{random: rand.New(rand.NewPCG(*seed, 0))}
	var err error
	c.database, err = cluster.Start(t.Context(), *smallDisk, slog.New(slog.NewTextHandler(t.Output(), nil)))
	require.NoError(t, err)
	t.Cleanup(func() { _ = c.database.Stop() })
	for _, statement := range []string{"ALTER SYSTEM SET max_wal_size = '128MB'", "SELECT pg_reload_conf()"} {
		require.NoError(t, c.administer(statement))
	}
	c.relay = dbtest.NewRelay(t, c.database.URL())
	c.fleet = startFleet(t, c.relay.URL, *smallDisk)
	c.load = &load{granted: map[string]money.Amount{}, agents: map[string]*st.Client{}}
	c.Team("maker")
	c.Publish("maker", st.HTTPSpec("work", st.Upstream(t, c.load.skill), "runtime_constraints: {timeout_ms: 5000}"), "").Want(http.StatusCreated)
	for _, team := range teams {
		c.Team(team)
		c.Subscribe(team, "work")
		c.load.agents[team] = c.Agent(team)
	}
	c.grant(richTeam, 100_000*money.Unit)
	return c
}

// topUp gives the poor teams a few calls, so that they meet the end of their budgets during each fault.
func (c *chaos) topUp() {
	for _, team := range teams[1:] {
		c.grant(team, money.Amount(1+c.random.IntN(40))*price)
	}
}

func (c *chaos) grant(team string, amount money.Amount) {
	c.load.granted[team] += amount
	body, key := fmt.Sprintf(`{"amount": %q, "memo": "test"}`, amount), c.load.granted[team].String()
	eventually(c.t, "a grant is made", func() bool {
		return send(c.Client, http.MethodPost, "/api/v1/teams/"+team+"/grants", body, "Idempotency-Key", key).Status == http.StatusCreated
	})
}

// awaitRecovery does nothing to help.
func (c *chaos) awaitRecovery() {
	c.everywhere(c.load.agents[richTeam], func(agent *st.Client) bool {
		return openPage(agent, "/readyz").Status == http.StatusOK && openPage(agent, "/sign-in").Status == http.StatusOK &&
			c.load.send(agent, c.load.add(&order{team: richTeam}))
	})
}

// awaitSweep waits out the real minute by which a hold outlasts its call.
func (c *chaos) awaitSweep() {
	fmt.Println("The load has stopped. Waiting for the holds of calls that never reported back to expire.")
	for giveUp := time.Now().Add(3 * time.Minute); c.count("holds") > 0 && time.Now().Before(giveUp); {
		time.Sleep(time.Second)
	}
}
