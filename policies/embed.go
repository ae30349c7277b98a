// Package policies holds the Casbin model and the rules that say which role may do what.
package policies

import _ "embed"

// Model is the Casbin model.
//
//go:embed model.conf
var Model string

// Rules is the shipped policy.
//
//go:embed policy.csv
var Rules string
