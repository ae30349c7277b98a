package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
)

func TestDocumentsWhoseTitlesGiveOneSecretNameShareNoSecret(t *testing.T) {
	t.Parallel()
	_, owner := importer(t)
	secretOf := func(title, server string, bound st.Object) string {
		return owner.Post(importsPath+"/preview", st.Object{"base_url": server, "secrets": bound, "openapi": `
openapi: 3.0.3
info: {title: ` + title + `, version: "1"}
security: [{key: []}]
components: {securitySchemes: {key: {type: apiKey, in: header, name: X-Key}}}
paths: {/items: {get: {}}}`}).Want(http.StatusCreated).At("secrets.0.name")
	}
	for range 2 {
		require.Equal(t, "API_SERVICE_KEY", secretOf("Service", "https://one.invalid", st.Object{}))
		require.Equal(t, "API_SERVICE_KEY_2", secretOf("Service", "https://two.invalid", st.Object{}))
		require.Equal(t, "API_KEY", secretOf("天气", "https://one.invalid", st.Object{}))
		require.Equal(t, "API_KEY_2", secretOf("工资", "https://two.invalid", st.Object{}))
	}
	require.Equal(t, "API_SERVICE_KEY_3", secretOf("Service", "https://three.invalid", st.Object{}))
	require.Equal(t, "API_SERVICE_KEY", secretOf("Service", "https://four.invalid", st.Object{"key": "API_SERVICE_KEY"}))
}
