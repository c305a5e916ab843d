package karmada

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"time"

	"berth/test/sandbox"
)

// The members of StartShop.
const (
	First  = "amber"
	Second = "birch"
)

//go:embed shop.yaml
var shop string

// StartShop runs a fleet of two members with the templates and policies of shop.yaml, and returns when
// they have reached the members.
func StartShop(ctx context.Context, options Options) (*Fleet, error) {
	f, err := start(ctx, options, First, Second)
	if err != nil {
		return nil, err
	}
	if err := f.openShop(ctx); err != nil {
		f.Stop()
		return nil, err
	}
	return f, nil
}

func (f *Fleet) openShop(ctx context.Context) error {
	for member, tier := range map[string]string{First: "tier=gold", Second: "tier=silver"} {
		if _, err := f.ControlPlane.Kubectl(ctx, "label", "cluster", member, tier); err != nil {
			return err
		}
	}
	if err := f.ControlPlane.Apply(ctx, shop); err != nil {
		return err
	}
	if err := f.addWidget(ctx); err != nil {
		return err
	}
	return sandbox.AwaitContext(ctx, func() error {
		if _, err := f.Members[First].Kubectl(ctx, "-n", "shop", "get", "widget/banner", "resourcequota/budget", "configmap/web-settings",
			"configmap/prices", "deployment/web", "deployment/worker", "deployment/checkout", "deployment/search"); err != nil {
			return err
		}
		return f.Settled(ctx)
	})
}

// addWidget returns once the widget is scheduled. Until the scheduler's cache shows that the member serves the kind,
// the binding fits nowhere, and it is tried again only when its spec changes.
func (f *Fleet) addWidget(ctx context.Context) error {
	if err := f.ControlPlane.Apply(ctx, "{apiVersion: example.com/v1, kind: Widget, metadata: {name: banner, namespace: shop}, spec: {text: welcome}}"); err != nil {
		return err
	}
	const binding = "resourcebinding/banner-widget"
	// A trigger that lies in the past changes the spec, and asks for no later rescheduling.
	trigger := time.Unix(0, 0).UTC()
	return sandbox.AwaitContext(ctx, func() error {
		scheduled, err := f.ControlPlane.Kubectl(ctx, "-n", "shop", "get", binding, "-o", `jsonpath={.status.conditions[?(@.type=="Scheduled")].status}`)
		if err != nil || scheduled == "True" {
			return err
		}
		if scheduled == "False" {
			trigger = trigger.Add(time.Second)
			_, err = f.ControlPlane.Kubectl(ctx, "-n", "shop", "patch", binding, "--type=merge",
				"--patch", fmt.Sprintf(`{"spec":{"rescheduleTriggeredAt":%q}}`, trigger.Format(time.RFC3339)))
		}
		return errors.Join(errors.New("the widget is not scheduled"), err)
	})
}

// Settled returns nil if every binding has been scheduled as it stands, and fully applied.
func (f *Fleet) Settled(ctx context.Context) error {
	const unsettled = `{{range .items}}{{$name := .metadata.name}}` +
		`{{if and .spec.placement (ne (print .metadata.generation) (print .status.schedulerObservedGeneration))}}{{$name}} {{end}}` +
		`{{if not .status.conditions}}{{$name}} {{else if and .spec.placement (lt (len .status.conditions) 2)}}{{$name}} {{end}}` +
		`{{range .status.conditions}}{{if ne .status "True"}}{{$name}} {{end}}{{end}}{{end}}`
	names, err := f.ControlPlane.Kubectl(ctx, "get", "resourcebindings,clusterresourcebindings", "-A", "-o", "go-template="+unsettled)
	if err == nil && names != "" {
		return fmt.Errorf("the bindings %s have not settled", strings.Fields(names))
	}
	return err
}
