// Package drive uses the client that go-swagger has generated. The test in the folder above runs it.
package drive

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"testing"

	transport "github.com/go-openapi/runtime/client"

	"berth/test/clients/go/generated/client"
	"berth/test/clients/go/generated/client/inventory"
	"berth/test/clients/go/generated/client/rollout"
	"berth/test/clients/go/generated/client/scheduling"
	"berth/test/clients/go/generated/client/tolerations"
	"berth/test/clients/go/generated/models"
)

var (
	origin = must(url.Parse(os.Getenv("BERTH_ORIGIN")))
	berth  = client.NewHTTPClientWithConfig(nil, client.DefaultTransportConfig().WithHost(origin.Host))
	bearer = transport.BearerToken(os.Getenv("BERTH_TOKEN"))
)

type objectParams interface {
	SetCluster(string)
	SetGroup(string)
	SetVersion(string)
	SetKind(string)
	SetNs(string)
	SetName(string)
}

// at points any operation's parameters at the Deployment.
func at[P objectParams](params P) P {
	params.SetCluster(os.Getenv("BERTH_CLUSTER"))
	params.SetGroup("apps")
	params.SetVersion("v1")
	params.SetKind("Deployment")
	params.SetNs("default")
	params.SetName("go")
	return params
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestCountsAndPercentagesTravelBothWays(t *testing.T) {
	for _, c := range []struct {
		key   string
		value any
		want  string
	}{
		{"maxSurge", 3, "json.Number 3, 3 pods"},
		{"maxUnavailable", 0, "json.Number 0, 0 pods"},
		{"maxSurge", "25%", "string 25%, 2 pods"},
	} {
		row := &models.RolloutSetting{Key: c.key, Value: c.value}
		must(berth.Rollout.UpdateRollout(at(rollout.NewUpdateRolloutParams()).WithBody(row), bearer))
		got := ""
		for _, row := range must(berth.Rollout.ListRollout(at(rollout.NewListRolloutParams()), bearer)).Payload.Data.Rows {
			if row.Key == c.key {
				got = fmt.Sprintf("%T %[1]v, %d pods", row.Value, *row.Pods)
			}
		}
		if got != c.want {
			t.Errorf("%s is %s, want %s", c.key, got, c.want)
		}
	}
}

func TestRowsAreAddedUpdatedAndDeleted(t *testing.T) {
	list := func() []*models.Toleration {
		return must(berth.Tolerations.ListTolerations(at(tolerations.NewListTolerationsParams()), bearer)).Payload.Data.Rows
	}
	for _, key := range []string{"drain", "spare"} {
		row := &models.Toleration{Key: key, Operator: "Exists", Effect: "NoExecute"}
		must(berth.Tolerations.AddTolerations(at(tolerations.NewAddTolerationsParams()).WithBody(row), bearer))
	}
	rows := list()
	if len(rows) != 2 || rows[0].TolerationSeconds != nil {
		t.Fatalf("listed %+v", rows)
	}
	rows[0].TolerationSeconds = new(int64(0))
	must(berth.Tolerations.UpdateTolerations(at(tolerations.NewUpdateTolerationsParams()).WithBody(rows[0]), bearer))
	must(berth.Tolerations.DeleteTolerations(at(tolerations.NewDeleteTolerationsParams()).WithBody(&models.Toleration{ID: rows[1].ID}), bearer))
	if rows = list(); len(rows) != 1 || rows[0].TolerationSeconds == nil || *rows[0].TolerationSeconds != 0 {
		t.Errorf("listed %+v", rows)
	}
}

// The generated Rule sends null for the lists of every other section.
func TestARuleCarriesOneSectionsRow(t *testing.T) {
	edits := &models.Edits{Edits: []*models.Edit{{Verb: new("add"), Section: new("node_selector"), Rule: &models.Rule{Key: "disk", Value: "nvme"}}}}
	result := must(berth.Scheduling.EditScheduling(at(scheduling.NewEditSchedulingParams()).WithBody(edits), bearer)).Payload.Data
	if !*result.Changed || result.Sections.NodeSelector[0].Key != "disk" {
		t.Errorf("got %+v", result)
	}
}

func TestWorkloadsAreSearched(t *testing.T) {
	params := inventory.NewListWorkloadsParams().WithCluster(os.Getenv("BERTH_CLUSTER")).WithQ(new("go"))
	if rows := must(berth.Inventory.ListWorkloads(params, bearer)).Payload.Data.Rows; len(rows) != 1 || *rows[0].Name != "go" {
		t.Errorf("listed %+v", rows)
	}
}

func TestARefusalIsTyped(t *testing.T) {
	row := &models.Toleration{Key: "gpu", Value: "not a label value"}
	_, err := berth.Tolerations.AddTolerations(at(tolerations.NewAddTolerationsParams()).WithBody(row), bearer)
	refusal, ok := errors.AsType[*tolerations.AddTolerationsDefault](err)
	if !ok || refusal.Code() != 422 || *refusal.Payload.Reason != models.ReasonInvalid || *refusal.Payload.Fields[0].Field != "value" {
		t.Errorf("got %v", err)
	}
}
