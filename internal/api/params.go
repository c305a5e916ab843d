package api

import (
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"

	"berth/internal/problem"
)

// param returns one segment of the path, unescaped exactly once.
func param(c *gin.Context, name string) string {
	segment, _ := url.PathUnescape(c.Param(name)) // net/http has already refused a malformed escape
	return segment
}

// readQuery fills a struct's string, bool, int, *int and []string fields by their json tags, which Swagger reads too.
// It refuses a parameter that the struct lacks: a mistyped dryRun must not become a write.
func readQuery(c *gin.Context, into any) error {
	if c.Request.URL.RawQuery == "" {
		return nil
	}
	query, err := url.ParseQuery(c.Request.URL.RawQuery)
	if err != nil {
		return problem.New(problem.BadRequest, "the query cannot be read: %s", err.Error())
	}
	target := reflect.ValueOf(into).Elem()
	fields := map[string]reflect.Value{}
	for _, field := range reflect.VisibleFields(target.Type()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			fields[name] = target.FieldByIndex(field.Index)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		field, known := fields[name]
		if !known {
			return problem.InField(problem.BadRequest, name, "is not a parameter of this route, which takes: %s", strings.Join(slices.Sorted(maps.Keys(fields)), ", "))
		}
		if err := setParameter(field, name, query[name]); err != nil {
			return err
		}
	}
	return nil
}

func setParameter(field reflect.Value, name string, values []string) error {
	if field.Kind() == reflect.Slice {
		field.Set(reflect.ValueOf(values))
		return nil
	}
	if len(slices.Compact(values)) > 1 {
		return problem.InField(problem.BadRequest, name, "is given twice, with different values")
	}
	switch text := strings.TrimSpace(values[0]); {
	case field.Kind() == reflect.Bool:
		flag, err := strconv.ParseBool(text)
		if err != nil {
			return problem.InField(problem.BadRequest, name, "must be true or false")
		}
		field.SetBool(flag)
	case field.Kind() == reflect.String:
		field.SetString(text)
	case text != "":
		number, err := strconv.ParseInt(text, 10, 32)
		if err != nil {
			return problem.InField(problem.BadRequest, name, "must be a whole number")
		}
		if field.Kind() == reflect.Pointer {
			field.Set(reflect.New(field.Type().Elem()))
		}
		reflect.Indirect(field).SetInt(number)
	}
	return nil
}
