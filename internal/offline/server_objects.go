package offline

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func (c *Cluster) requested(request *http.Request) (*resource, error) {
	r := c.resource(schema.GroupResource{Group: request.PathValue("group"), Resource: request.PathValue("resource")})
	switch {
	case r == nil || !slices.Contains(r.versions, request.PathValue("version")):
		return nil, errNotServed
	case !r.lacks.IsZero():
		return nil, &apierrors.StatusError{ErrStatus: metav1.Status{
			Status: metav1.StatusFailure, Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden,
			Details: &metav1.StatusDetails{Group: r.Group, Kind: r.Name},
		}}
	}
	return r, nil
}

func (c *Cluster) get(request *http.Request) (any, error) {
	r, err := c.requested(request)
	if err != nil {
		return nil, err
	}
	at, found := r.from(request.PathValue("namespace"), request.PathValue("name"))
	if !found {
		return nil, apierrors.NewNotFound(r.GroupResource(), request.PathValue("name"))
	}
	return json.RawMessage(r.objects[at].JSON), nil
}

// list answers with a page, whose continue token is the index at which the next begins, or with a watch.
func (c *Cluster) list(w http.ResponseWriter, request *http.Request) {
	query := request.URL.Query()
	r, err := c.requested(request)
	if err != nil {
		reply(w, nil, err)
		return
	}
	if query.Get("watch") == "true" {
		watch(w, request)
		return
	}
	page, next, err := r.page(request)
	if err != nil {
		reply(w, nil, err)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	out := bufio.NewWriterSize(w, 64<<10)
	version := schema.GroupVersion{Group: r.Group, Version: request.PathValue("version")}
	// A write fails only if the client has left.
	_, _ = fmt.Fprintf(out, `{"apiVersion":%q,"kind":%q,"metadata":{"resourceVersion":%q,"continue":%q},"items":[`, version, r.Kind+"List", onlyVersion, next)
	for i, object := range page {
		if i > 0 {
			_ = out.WriteByte(',')
		}
		_, _ = out.Write(object.JSON)
	}
	_, _ = out.WriteString("]}")
	_ = out.Flush()
}

func (r *resource) page(request *http.Request) (page []*Object, next string, err error) {
	query, namespace := request.URL.Query(), request.PathValue("namespace")
	byLabel, err := labels.Parse(query.Get("labelSelector"))
	if err != nil {
		return nil, "", err
	}
	byField, err := fields.ParseSelector(query.Get("fieldSelector"))
	if err != nil {
		return nil, "", err
	}
	first, _ := r.from(namespace, "")
	resumed, _ := strconv.Atoi(query.Get("continue"))
	limit, _ := strconv.Atoi(query.Get("limit"))
	for i := max(first, resumed); i < len(r.objects) && (namespace == "" || r.objects[i].Namespace == namespace); i++ {
		if object := r.objects[i]; byLabel.Matches(object.labels) && byField.Matches(selectable{object}) {
			if limit > 0 && len(page) == limit {
				return page, strconv.Itoa(i), nil
			}
			page = append(page, object)
		}
	}
	return page, "", nil
}

// selectable is an object as a field selector sees it.
type selectable struct{ *Object }

func (s selectable) Has(field string) bool { return s.Get(field) != "" }

func (s selectable) Get(field string) string {
	if field == metav1.ObjectNameField {
		return s.Name
	}
	return s.fields[field]
}

// watch sends nothing, since nothing changes. It streams no list, so a client lists in pages.
func watch(w http.ResponseWriter, request *http.Request) {
	query := request.URL.Query()
	if query.Has("sendInitialEvents") {
		reply(w, nil, apierrors.NewBadRequest("lists are not streamed"))
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = http.NewResponseController(w).Flush() // it fails only if the client has left
	seconds, _ := strconv.Atoi(query.Get("timeoutSeconds"))
	ctx, cancel := context.WithTimeout(request.Context(), time.Duration(seconds)*time.Second)
	defer cancel()
	<-ctx.Done()
}
