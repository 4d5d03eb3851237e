package mcp

import (
	"context"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// listWithSingleTypes lists the tools without the lists of types, such as ["null", "array"],
// that Gemini's clients refuse. A call may still give null for an argument that it leaves out.
func listWithSingleTypes(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, request)
		if list, ok := result.(*sdk.ListToolsResult); ok && err == nil {
			for i, tool := range list.Tools {
				listed := *tool
				if schema, ok := tool.InputSchema.(*jsonschema.Schema); ok {
					listed.InputSchema = splitTypes(schema.CloneSchemas(), false)
				}
				if schema, ok := tool.OutputSchema.(*jsonschema.Schema); ok {
					listed.OutputSchema = splitTypes(schema.CloneSchemas(), true) // results do hold nulls
				}
				list.Tools[i] = &listed
			}
		}
		return result, err
	}
}

// splitTypes changes a schema in place.
func splitTypes(schema *jsonschema.Schema, keepNull bool) *jsonschema.Schema {
	if schema == nil {
		return nil
	}
	for _, property := range schema.Properties {
		splitTypes(property, keepNull)
	}
	splitTypes(schema.Items, keepNull)
	splitTypes(schema.AdditionalProperties, keepNull)
	types := slices.DeleteFunc(slices.Clone(schema.Types), func(name string) bool { return name == "null" && !keepNull })
	if schema.Types = nil; len(types) == 1 {
		schema.Type = types[0]
		return schema
	}
	for _, name := range types {
		schema.AnyOf = append(schema.AnyOf, &jsonschema.Schema{Type: name})
	}
	return schema
}
