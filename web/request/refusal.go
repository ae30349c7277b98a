package request

import (
	"slices"
	"strings"

	"github.com/labstack/echo/v4"
)

// plainParams are the parts of a path that hold no secret and name no end user.
var plainParams = []string{"name", "team", "version", "email", "id", "month", "role"}

// AuditedPath is a request's path as the audit log may keep it: a part such as a link's token is left as its name.
func AuditedPath(c echo.Context) string {
	segments := strings.Split(c.Path(), "/")
	for i, segment := range segments {
		if name, ok := strings.CutPrefix(segment, ":"); ok && slices.Contains(plainParams, name) {
			segments[i] = c.Param(name)
		}
	}
	return strings.Join(segments, "/")
}
