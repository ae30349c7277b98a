package db

import "context"

// About is what the PostgreSQL server says of itself and of this database.
type About struct {
	Major    int
	Encoding string
	// Durable means that a commit is on disk before it is acknowledged.
	Durable  bool
	ReadOnly bool
	// MayCreate means that our user may make tables.
	MayCreate bool
	// Tables counts those of any program.
	Tables int
}

// About asks the server.
func (d *DB) About(ctx context.Context) (a About, err error) {
	err = d.Pool.QueryRow(ctx, `SELECT current_setting('server_version_num')::int / 10000, current_setting('server_encoding'),
		current_setting('fsync') = 'on' AND current_setting('synchronous_commit') <> 'off', current_setting('transaction_read_only') = 'on',
		coalesce(has_schema_privilege(current_schema(), 'CREATE'), false),
		(SELECT count(*) FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema'))`,
	).Scan(&a.Major, &a.Encoding, &a.Durable, &a.ReadOnly, &a.MayCreate, &a.Tables)
	return a, err
}
