// Package e2e tests whole servers from the outside, on real PostgreSQL, Python and a browser.
package e2e
