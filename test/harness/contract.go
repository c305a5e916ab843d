package harness

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"berth/docs/swagger"
)

// A Contract checks replies against the Swagger document. It is stricter than Swagger: a field that
// the document does not name is a breach, since no generated client could read it.
type Contract struct {
	document spec.Swagger
	mu       sync.Mutex
	// breaches holds one example for each operation and status.
	breaches map[string]error
}

// NewContract reads the document that Berth serves. Set Observe to its Check.
func NewContract() *Contract {
	c := &Contract{breaches: map[string]error{}}
	if err := json.Unmarshal(swagger.Document(""), &c.document); err != nil {
		panic(err)
	}
	return c
}

// Check notes whether one reply keeps to the document.
func (c *Contract) Check(request *http.Request, reply *Response) {
	var body any
	if !strings.HasPrefix(reply.Header.Get("Content-Type"), "application/json") || strings.HasSuffix(request.URL.Path, "/doc.json") || len(reply.Body) == 0 {
		return
	}
	name, schema := c.promised(request, reply.Code)
	err := utiljson.Unmarshal(reply.Body, &body) // it keeps integers exact
	if schema == nil {
		err = errors.New("the document has no such reply")
	} else if err == nil {
		err = errors.Join(validate.NewSchemaValidator(c.closed(*schema), nil, "", strfmt.Default).Validate(body).Errors...)
	}
	if err != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.breaches[fmt.Sprint(name, " ", reply.Code)] = fmt.Errorf("%w\n\tin %.600s", err, reply.Body)
	}
}

// Breaches describes the replies that did not keep to the document, or is nil.
func (c *Contract) Breaches() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	var all []error
	for _, name := range slices.Sorted(maps.Keys(c.breaches)) {
		all = append(all, fmt.Errorf("the reply of %s differs from swagger.json: %w", name, c.breaches[name]))
	}
	return errors.Join(all...)
}

// promised finds a reply's schema. Any path may be refused with a Failure.
func (c *Contract) promised(request *http.Request, code int) (string, *spec.Schema) {
	for pattern, item := range c.document.Paths.Paths {
		operation := map[string]*spec.Operation{http.MethodGet: item.Get, http.MethodPost: item.Post}[request.Method]
		if operation == nil || !matches(pattern, request.URL.EscapedPath()) {
			continue
		}
		if response, listed := operation.Responses.StatusCodeResponses[code]; listed {
			return operation.ID, response.Schema
		}
		if operation.Responses.Default != nil {
			return operation.ID, operation.Responses.Default.Schema
		}
	}
	if code >= http.StatusBadRequest {
		return "an unknown route", spec.RefSchema("#/definitions/Failure")
	}
	return request.Method + " " + strconv.Quote(request.URL.Path), nil
}

// matches compares the end of a path, which may begin with a base path.
func matches(pattern, path string) bool {
	want, got := strings.Split(pattern, "/")[1:], strings.Split(path, "/")[1:]
	return len(got) >= len(want) && slices.EqualFunc(want, got[len(got)-len(want):], func(want, got string) bool {
		return want == got || strings.HasPrefix(want, "{")
	})
}

// closed inlines references, which the validator does not follow, and forbids unnamed fields.
func (c *Contract) closed(schema spec.Schema) *spec.Schema {
	nullable, _ := schema.Extensions.GetBool("x-nullable")
	if len(schema.AllOf) == 1 {
		schema = schema.AllOf[0]
	}
	if name, isRef := strings.CutPrefix(schema.Ref.String(), "#/definitions/"); isRef {
		schema = c.document.Definitions[name]
	}
	schema.Nullable, schema.Properties = nullable, maps.Clone(schema.Properties)
	for name, property := range schema.Properties {
		schema.Properties[name] = *c.closed(property)
	}
	if schema.Items != nil {
		schema.Items = &spec.SchemaOrArray{Schema: c.closed(*schema.Items.Schema)}
	}
	if values := schema.AdditionalProperties; values != nil && values.Schema != nil {
		schema.AdditionalProperties = &spec.SchemaOrBool{Allows: true, Schema: c.closed(*values.Schema)}
	} else if len(schema.Properties) > 0 {
		schema.AdditionalProperties = &spec.SchemaOrBool{}
	}
	return &schema
}
