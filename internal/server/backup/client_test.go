package backup

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestThePasswordStaysOffTheCommandLine(t *testing.T) {
	for address, want := range map[string]string{
		"postgres://app:p%40ss@db.invalid:6432/yard?sslmode=require&pool_max_conns=40": "postgres://app@db.invalid:6432/yard?sslmode=require",
		"postgresql:///yard?host=%2Frun%2Fmy%20db&password=p%40ss&user=app":            "postgresql:///yard?host=%2Frun%2Fmy%20db&user=app",
	} {
		plain, password, err := forLibpq(address)
		require.NoError(t, err)
		require.Equal(t, []string{want, "p@ss"}, []string{plain, password})
	}
	_, _, err := forLibpq("host=db.invalid password=p@ss")
	require.ErrorContains(t, err, "postgres://USER:PASSWORD@HOST/DATABASE")
}
