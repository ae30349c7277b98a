package main

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

const importedOperations = 500

// importing times one request that makes a skill of each operation of a document, and the same request again.
func importing(ctx context.Context, r *rig, o options) error {
	return r.install(ctx, o, "imports", func(in installation) error {
		if err := in.admin.post(ctx, "/teams", map[string]string{"slug": "importer", "name": "Importer"}, nil); err != nil {
			return err
		}
		seconds := map[int][]float64{}
		for round := range o.rounds {
			document, err := json.Marshal(serviceDocument(round))
			if err != nil {
				return err
			}
			for _, want := range []int{importedOperations, 0} {
				var reply struct{ Items, Skipped []json.RawMessage }
				began := time.Now()
				if err := in.admin.post(ctx, "/teams/importer/imports", map[string]string{"openapi": string(document), "price": "0.01"}, &reply); err != nil {
					return err
				}
				if len(reply.Items) != want {
					return fmt.Errorf("%d skills were made, not %d: %s", len(reply.Items), want, reply.Skipped[:min(1, len(reply.Skipped))])
				}
				seconds[want] = append(seconds[want], time.Since(began).Seconds())
			}
		}
		fmt.Println("Median and worst in s:")
		fmt.Printf("%5.1f /%5.1f  import %d operations\n", median(seconds[importedOperations]), slices.Max(seconds[importedOperations]), importedOperations)
		fmt.Printf("%5.1f /%5.1f  the same document again\n", median(seconds[0]), slices.Max(seconds[0]))
		return nil
	})
}

// serviceDocument reads and replaces records of a dozen fields. Nothing ever calls its address.
func serviceDocument(round int) any {
	type object = map[string]any
	paths, schemas := object{}, object{}
	for n := range importedOperations / 2 {
		name, fields := fmt.Sprintf("record_%d_%03d", round, n), object{}
		for f := range 12 {
			fields[fmt.Sprint("field_", f)] = object{"type": "string", "maxLength": 100 + n, "description": "One field of " + name + "."}
		}
		schemas[name] = object{"type": "object", "required": []string{"field_0"}, "properties": fields}
		record := object{"description": "The record.", "content": object{"application/json": object{"schema": object{"$ref": "#/components/schemas/" + name}}}}
		paths["/"+name+"/{id}"] = object{
			"parameters": []object{{"name": "id", "in": "path", "required": true, "schema": object{"type": "integer"}}},
			"get":        object{"operationId": "get_" + name, "summary": "Read one " + name + " by its id.", "responses": object{"200": record}},
			"put":        object{"operationId": "put_" + name, "summary": "Replace one " + name + ".", "requestBody": record, "responses": object{"200": record}},
		}
	}
	return object{
		"openapi": "3.1.0", "info": object{"title": fmt.Sprint("Records ", round), "version": "1"},
		"servers": []object{{"url": "https://records.invalid"}}, "paths": paths, "components": object{"schemas": schemas},
	}
}
