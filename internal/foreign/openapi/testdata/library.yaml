openapi: 3.0.3
info: {title: Library, version: "1"}
servers:
  - url: https://{region}.example.com/v1
    variables: {region: {default: eu}}
security: [{key: []}]
paths:
  /shelves/{shelf}/books/{id}:
    parameters:
      - {name: shelf, in: path, required: true, schema: {type: string}}
      - {name: id, in: path, required: true, schema: {type: integer}}
      - {name: lang, in: query, schema: {type: string}}
    get:
      operationId: getBook
      summary: Get a book
      description: Use when you know its number.
      tags: [books]
      parameters:
        - {name: lang, in: query, required: true, schema: {type: string, enum: [en, "no"], default: en}}
        - {name: id, in: query, schema: {type: string}}
        - {name: id, in: header, schema: {type: string}}
        - {name: X-Key, in: header, schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Book"}
    patch:
      operationId: getBook
      requestBody: {$ref: "#/components/requestBodies/Book"}
      responses:
        "200": {$ref: "#/components/responses/Book"}
        "204": {description: Nothing changed.}
    head:
      responses:
        "200": {$ref: "#/components/responses/Book"}
  /books:
    get:
      security: [{query: [], cookie: []}]
      parameters:
        - {name: tag, in: query, schema: {$ref: "#/components/schemas/Words"}}
        - {name: csv, in: query, explode: false, schema: {$ref: "#/components/schemas/Words"}}
        - {name: spaced, in: query, style: spaceDelimited, explode: false, schema: {$ref: "#/components/schemas/Words"}}
        - {name: piped, in: query, style: pipeDelimited, explode: false, schema: {$ref: "#/components/schemas/Words"}}
        - {name: year, in: query, style: deepObject, explode: true, schema: {$ref: "#/components/schemas/Range"}}
        - {name: where, in: query, content: {application/json: {schema: {$ref: "#/components/schemas/Range"}}}}
        - {name: "page[size]", in: query, schema: {type: integer, default: 20}}
        - {name: X-Tags, in: header, schema: {$ref: "#/components/schemas/Words"}}
        - {name: theme, in: cookie, schema: {type: string}}
      responses:
        "200":
          description: Books.
          content:
            application/xml: {}
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Book"}}}
    put:
      security: [{bearer: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Book"}}}}
      responses:
        "201": {description: Stored.}
  /styles/{label}/{matrix}/{simple}:
    get:
      security: []
      parameters:
        - {name: label, in: path, required: true, style: label, explode: true, schema: {$ref: "#/components/schemas/Words"}}
        - {name: matrix, in: path, required: true, style: matrix, explode: true, schema: {$ref: "#/components/schemas/Range"}}
        - {name: simple, in: path, required: true, schema: {$ref: "#/components/schemas/Range"}}
      responses:
        "200": {description: Words., content: {text/plain: {schema: {type: string}}}}
  /loans:
    post:
      security: [{basic: []}]
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              required: [reader]
              properties:
                reader: {type: string}
                days: {type: integer}
                books: {$ref: "#/components/schemas/Words"}
            encoding: {books: {style: form, explode: false}}
      responses:
        "204": {description: Lent.}
  /covers:
    post:
      security: [{client: [covers]}]
      requestBody:
        content:
          multipart/form-data:
            schema:
              type: object
              properties:
                picture: {type: string, format: binary}
                tags: {$ref: "#/components/schemas/Words"}
                years: {$ref: "#/components/schemas/Range"}
      responses:
        "204": {description: Stored.}
    put:
      security: [{bearer: []}, {}]
      requestBody:
        required: true
        content: {application/octet-stream: {schema: {type: string, format: binary}}}
      responses:
        "200": {description: A thumbnail., content: {image/png: {}}}
components:
  securitySchemes:
    key: {type: apiKey, in: header, name: x-key}
    query: {type: apiKey, in: query, name: api_key}
    cookie: {type: apiKey, in: cookie, name: session}
    bearer: {type: http, scheme: bearer}
    basic: {type: http, scheme: basic}
    client: {type: oauth2, flows: {clientCredentials: {tokenUrl: token, scopes: {covers: Change covers.}}}}
  requestBodies:
    Book: {content: {application/json: {schema: {$ref: "#/components/schemas/Book"}}}}
  responses:
    Book: {description: A book., content: {application/json: {schema: {$ref: "#/components/schemas/Book"}}}}
  schemas:
    Words: {type: array, items: {type: string}}
    Range: {type: object, properties: {from: {type: integer}, to: {type: integer}}}
    Record:
      type: object
      properties:
        created: {type: string, readOnly: true}
        pin: {type: string, writeOnly: true}
    Book:
      allOf:
        - $ref: "#/components/schemas/Record"
        - type: object
          required: [title, created]
          properties:
            id: {type: string}
            title: {type: string, example: Emma}
            state: {type: string, enum: [in, out], default: in}
            price: {type: number, nullable: true, minimum: 0, exclusiveMinimum: true}
            sequel: {nullable: true, allOf: [{$ref: "#/components/schemas/Book"}]}
