package gate

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The samples are put together here so that scanners do not take this file for a leak.
func made(prefix string, length int) string { return prefix + strings.Repeat("A7bQ9", 20)[:length] }

func TestCredentialsAreFoundOnTheirLine(t *testing.T) {
	for _, line := range []string{
		`KEY = "` + strings.ToUpper(made("akia", 16)) + `"`,
		`token = "` + made("ghp_", 36) + `"`,
		`client = Client("` + made("sk-proj-", 40) + `")`,
		`  Authorization: Bearer ` + made("", 30),
		`DSN = "postgres://app:` + made("", 12) + `@db/app"`,
		`DB_PASSWORD = "` + made("", 10) + `"`,
		`api_key: str = '` + made("", 24) + `'`,
		`{"client_secret": "` + made("", 24) + `"}`,
		`API_TOKEN=` + made("", 32),
		`GITHUB_TOKEN = "` + made("", 40) + `"`,
		`  Authorization: Basic ` + made("", 24),
		`DB_PASSWORD=` + made("Hu!", 8),
		`-----BEGIN RSA ` + `PRIVATE KEY-----`,
	} {
		hits := findCredentials([]byte("\uFEFFfirst\r\n" + line + "\r\n"))
		require.Len(t, hits, 1, line)
		require.Equal(t, 2, hits[0].line)
	}
}

func TestPlaceholdersAndNamesAreNotCredentials(t *testing.T) {
	for _, line := range []string{
		`api_key = os.environ["API_KEY"]`,
		`api_key = "your-api-key-123"`,
		`password = "<password1>"`,
		`Authorization: "Bearer ${WEATHER_TOKEN}"`,
		`token = "ghp_` + strings.Repeat("x", 36) + `"`,
		`secret = "PAYMENTS_SECRET_V2"`,
		`token_url: "https://login.example.com/oauth2/token"`,
		`max_token = "sentencepiece"`,
		`url = f"postgres://{user}:{password}@db/app"`,
		`task-runner-for-very-long-descriptive-names`,
		`if "-----BEGIN PRIVATE KEY-----" in text:`,
		`secret = "arn:aws:secretsmanager:us-east-1:123456789012:secret:db"`,
		`private_key = "/etc/ssl/id_ed25519"`,
		`api_key = "OPENAI_API_KEY_2"`,
		`{"password": "密码至少需要8个字符"}`,
		`PASSWORD = "^(?=.*[0-9]).+$"`,
		`  - input: {password: "Tr0ub4dor&3"}  # not a secret`,
		`password: {type: string, minLength: 12}`,
	} {
		require.Empty(t, findCredentials([]byte(line)), line)
	}
}
