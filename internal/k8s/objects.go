package k8s

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	utilnet "k8s.io/apimachinery/pkg/util/net"

	"berth/internal/problem"
)

// FieldManager is the name under which Berth's writes appear in managedFields.
const FieldManager = "berth"

// Floor reads a resource version that an answer must be no older than. An empty one is 0.
func Floor(after string) (uint64, error) {
	floor := revision(after)
	if floor == 0 && after != "" && after != "0" {
		return 0, problem.InField(problem.BadRequest, "after", "must be the resourceVersion of a result, not %q", after)
	}
	return floor, nil
}

// Read gives an object no older than the resource version `after`, which may be empty, nor than this
// process's own writes. Unless live, it is from the cache and may be trimmed: see trim.
func (c *Cluster) Read(ctx context.Context, caller Caller, ref Ref, after string) (obj *Object, live bool, err error) {
	floor, err := Floor(after)
	if err != nil {
		return nil, false, err
	}
	if err := ref.check(); err != nil {
		return nil, false, err
	}
	if obj := c.Cache(ctx, ref.Resource, ref.Namespace).find(ref.key(), floor); obj != nil {
		allowed, err := c.Can(ctx, caller, ref.Access("get"))
		if allowed {
			return obj, false, nil
		}
		if problem.Is(err, problem.ClusterUnavailable) {
			return nil, false, err
		}
	}
	// A refusal comes this way too, so that it is the cluster's own, whether or not the object exists.
	obj, err = c.Get(ctx, caller, ref)
	return obj, true, err
}

// Get reads the whole object from the API server, as the caller.
func (c *Cluster) Get(ctx context.Context, caller Caller, ref Ref) (*Object, error) {
	obj, _, err := c.exchange(ctx, caller, ref, request{})
	if err == nil {
		c.caches.observe(ref.Resource, obj)
	}
	return obj, err
}

// Patch sends one PATCH as the caller, and gives the server's warnings and the object as stored: trimmed
// as in a cache, or whole after a dry run.
func (c *Cluster) Patch(ctx context.Context, caller Caller, ref Ref, patchType types.PatchType, body []byte, dryRun bool) (*Object, []string, error) {
	query := url.Values{"fieldManager": {FieldManager}, "fieldValidation": {"Strict"}}
	if dryRun {
		query.Set("dryRun", "All")
	}
	obj, header, err := c.exchange(ctx, caller, ref, request{
		method: http.MethodPatch, query: query, contentType: string(patchType), body: body, stores: !dryRun,
	})
	if err != nil {
		return nil, nil, err
	}
	if !dryRun {
		c.caches.observe(ref.Resource, obj)
	}
	parsed, _ := utilnet.ParseWarningHeaders(header["Warning"]) // a malformed warning is no reason to fail a write
	var warnings []string
	for _, warning := range parsed {
		warnings = append(warnings, warning.Text)
	}
	return obj, warnings, nil
}

func (c *Cluster) exchange(ctx context.Context, caller Caller, ref Ref, r request) (*Object, http.Header, error) {
	if err := ref.check(); err != nil {
		return nil, nil, err
	}
	if err := c.admit(ctx, caller); err != nil {
		return nil, nil, err
	}
	r.path = ref.path()
	body, header, err := c.fetch(ctx, caller, r)
	if err != nil {
		return nil, nil, c.blameKind(ctx, ref.Resource, err, r.stores)
	}
	var obj *Object
	if r.stores {
		obj, err = newTrimmedObject(body, ref.Resource)
	} else {
		obj, err = newObject(body)
	}
	return obj, header, c.explain(err, caller, r.stores)
}

// blameKind notices when a failure is the kind's rather than the object's or the cluster's.
func (c *Cluster) blameKind(ctx context.Context, resource Resource, err error, stores bool) error {
	switch {
	case problem.Is(err, problem.KindNotFound):
		c.kinds.learn(resource.GroupVersion(), nil)
	case !stores && apierrors.IsServiceUnavailable(err) && strings.Contains(resource.Group, ".") && c.ping(ctx) == nil:
		return groupDown(resource.GroupVersion(), err)
	}
	return err
}
