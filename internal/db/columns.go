package db

import (
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgtype"
)

// Column picks one field from each row, to be sent as an array and put together again by unnest.
// That writes any number of rows with one prepared statement.
func Column[R, V any](rows []R, field func(*R) V) pgtype.FlatArray[V] {
	values := make([]V, len(rows))
	for i := range rows {
		values[i] = field(&rows[i])
	}
	return values
}

// UUID wraps id so that pgx sends its bytes; left alone, it would go by way of text.
func UUID(id uuid.UUID) pgtype.UUID { return pgtype.UUID{Bytes: id, Valid: true} }

// UUIDs is UUID for an array.
func UUIDs(ids []uuid.UUID) pgtype.FlatArray[pgtype.UUID] {
	return Column(ids, func(id *uuid.UUID) pgtype.UUID { return UUID(*id) })
}
