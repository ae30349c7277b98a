// Package upgrade tests that what earlier releases stored and promised still holds.
//
// Each folder of testdata is one release's snapshot, which `make snapshot` writes:
//
//	backup.zip        its demo and a skill with a secret, as `skillyard backup` writes them
//	facts.json        made-up credentials for that data, and what the release said of it
//	openapi.json.gz   its /openapi.json
package upgrade
