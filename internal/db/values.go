package db

import (
	"database/sql/driver"
)

// Bytes is a byte string as one SQL argument. GORM would spread a plain []byte after "(" into a list.
type Bytes []byte

// Value implements driver.Valuer.
func (b Bytes) Value() (driver.Value, error) { return []byte(b), nil }
