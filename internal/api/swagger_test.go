package api

import (
	"encoding/json"
	"log/slog"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"berth/docs/swagger"
	"berth/internal/config"
)

func servedRoutes(t *testing.T) map[string]bool {
	t.Helper()
	file, err := config.Open("", slog.Default())
	if err != nil {
		t.Fatal(err)
	}
	server := &Server{Config: file}
	engine, err := server.Handler()
	if err != nil {
		t.Fatal(err)
	}
	served := map[string]bool{}
	for _, route := range engine.Routes() {
		path := regexp.MustCompile(`:(\w+)`).ReplaceAllString(route.Path, "{$1}")
		if !strings.Contains(path, "{action}") {
			served[route.Method+" "+path] = true
			continue
		}
		for name, action := range server.actions() {
			served[action.method+" "+strings.Replace(path, "{action}", name, 1)] = true
		}
	}
	for _, files := range []string{"GET /swagger/*file", "GET /assets/{file}", "HEAD /assets/{file}"} {
		delete(served, files)
	}
	return served
}

func TestSwaggerDescribesExactlyTheServedRoutes(t *testing.T) {
	var document struct {
		Paths map[string]map[string]struct{ OperationID, Summary string }
	}
	if err := json.Unmarshal(swagger.Document(""), &document); err != nil {
		t.Fatal(err)
	}
	described := map[string]bool{}
	for path, operations := range document.Paths {
		for method, operation := range operations {
			described[strings.ToUpper(method)+" "+path] = true
			if operation.OperationID == "" || operation.Summary == "" {
				t.Errorf("%s %s lacks an @ID or a @Summary", method, path)
			}
		}
	}
	if diff := cmp.Diff(servedRoutes(t), described); diff != "" {
		t.Errorf("annotate the route and run make swagger (-served +described):\n%s", diff)
	}
}
