package config

import "github.com/alecthomas/kong"

// Defaults returns the settings that a server has with no flags or variables.
func Defaults() Server {
	var s Server
	if _, err := kong.Must(&s).Parse(nil); err != nil {
		panic(err) // The defaults are in the struct's own tags.
	}
	return s
}
