package config

// Release names this release. `make dist` and `make snapshot` name their files after it.
const Release = "0.2.0"
