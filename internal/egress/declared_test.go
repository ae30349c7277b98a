package egress

import (
	"fmt"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSettingsNameHosts(t *testing.T) {
	for _, c := range []struct {
		name, value string
		want        []string
	}{
		{"API_URL", "https://API.test/v1?host=other.test", []string{"api.test 443"}},
		{"API_URL", " http://me:p@ss@api.test:8080\n", []string{"api.test 8080"}},
		{"DSN", "postgresql+psycopg2://u:p@a.test,b.test:6432/db", []string{"a.test 5432", "b.test 6432"}},
		{"DSN", "postgres:///db?host=a.test&port=6432", []string{"a.test 6432"}},
		{"DSN", "jdbc:mysql://[::1]/db", []string{"::1/128 3306"}},
		{"DSN", "dbname=x host='a.test,b.test' port=1,2", []string{"a.test 1", "b.test 2"}},
		{"DSN", "Server=tcp:sql.test,1433;Database=x", []string{"sql.test 1433"}},
		{"QUEUE", "nats://q.test", []string{"q.test 0"}},
		{"BROKERS", "a.test:9092, b.test:9093", []string{"a.test 9092", "b.test 9093"}},
		{"DB_HOST", "db", []string{"db 5433"}},
		{"PGHOST", "127.0.0.1", []string{"127.0.0.1/32 0"}},
		{"DB_HOST", "127.0.0.0/8", nil},
		{"PGHOST", "/run/postgresql", nil},
		{"PGHOST", "1", nil},
		{"MODEL", "small.test", nil},
		{"OPENS_AT", "09:30", nil},
		{"DATA", "file:///tmp/x", nil},
	} {
		var got []string
		for _, r := range declaredRules(nil, map[string]string{c.name: c.value, "DB_PORT": "5433"}) {
			if r.host == "" {
				r.host = r.prefix.String()
			}
			got = append(got, fmt.Sprint(r.host, " ", r.port))
		}
		require.Equal(t, c.want, got, c.value)
	}
}

func TestBlockedSentencesAreFewAndDistinct(t *testing.T) {
	pass := new(Guard).Pass(nil, nil, nil)
	for port := range uint16(200) {
		pass.Undeclared(netip.AddrPortFrom(netip.IPv6Loopback(), 1+port/2))
	}
	require.Len(t, pass.Blocked(), maxBlocked)
	require.Contains(t, pass.Blocked()[1], "--allow-egress localhost:2.")
}
