package demo

import (
	"context"

	"skillyard/internal/app/importing"
	"skillyard/internal/authz"
)

// parcelsDocument names a host that does not exist, so it stays a preview.
const parcelsDocument = `
openapi: 3.1.0
info: {title: Parcels (demo), version: "1"}
servers: [{url: "https://parcels.demo.invalid/v1"}]
security: [{parcelsKey: []}]
components:
  securitySchemes:
    parcelsKey: {type: apiKey, in: header, name: X-Api-Key}
paths:
  /parcels/{id}:
    parameters: [{name: id, in: path, required: true, description: The tracking number., schema: {type: string}}]
    get:
      operationId: track parcel
      summary: Find where a parcel is. Use when a customer asks about a delivery.
      responses: {"200": {description: The parcel.}}
    delete:
      responses: {"204": {description: Cancelled.}}
  /pickups:
    post:
      operationId: book_pickup
      summary: Book a courier to collect a return.
      requestBody:
        content:
          application/json:
            schema: {type: object, required: [address], properties: {address: {type: string}, day: {type: string, format: date}}}
      responses: {"201": {description: The booking.}}
  /claims:
    post:
      operationId: file_claim
      summary: Claim for a lost parcel.
      requestBody: {$ref: "claims.yaml#/claim"}
      responses: {"201": {description: The claim.}}
`

// previewAnImport leaves Support a preview to pick from.
func previewAnImport(s *story) {
	s.on(days-2, maintainerEmail, func(ctx context.Context, actor authz.Actor) error {
		_, err := s.app.Importing.Preview(ctx, actor, support, importing.Origin{Document: []byte(parcelsDocument)})
		return err
	})
}
