package karmada

import (
	"context"
	_ "embed"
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

// addWidget waits until the member reports the kind. A binding that comes sooner fits nowhere, and is not tried again.
func (f *Fleet) addWidget(ctx context.Context) error {
	if err := sandbox.AwaitContext(ctx, func() error {
		served, err := f.ControlPlane.Kubectl(ctx, "get", "cluster", First, "-o", "jsonpath={.status.apiEnablements[*].groupVersion}")
		if err == nil && !strings.Contains(served, "example.com/v1") {
			return fmt.Errorf("%s does not report widgets", First)
		}
		return err
	}); err != nil {
		return err
	}
	// The scheduler has a cache of its own, which nothing shows.
	time.Sleep(time.Second)
	return f.ControlPlane.Apply(ctx, "{apiVersion: example.com/v1, kind: Widget, metadata: {name: banner, namespace: shop}, spec: {text: welcome}}")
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
