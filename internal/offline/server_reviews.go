package offline

import (
	"cmp"
	"io"
	"net/http"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
)

// reviews decodes the protobuf that client-go sends them in, and JSON. An empty scheme decodes into whatever it is given.
var reviews = serializer.NewCodecFactory(runtime.NewScheme()).UniversalDeserializer()

func reviewSelf(request *http.Request) (any, error) {
	var review authenticationv1.SelfSubjectReview
	review.Status.UserInfo.Username = cmp.Or(request.Header.Get(authenticationv1.ImpersonateUserHeader), unnamed)
	return review, nil
}

// reviewAccess lets everyone read all that the files know, since they have no roles.
func (c *Cluster) reviewAccess(request *http.Request) (any, error) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	var review authorizationv1.SelfSubjectAccessReview
	if _, _, err := reviews.Decode(body, nil, &review); err != nil {
		return nil, err
	}
	if asked := review.Spec.ResourceAttributes; asked != nil {
		review.Status.Allowed = slices.Contains(readVerbs, asked.Verb) && c.lacks(schema.GroupResource{Group: asked.Group, Resource: asked.Resource}).IsZero()
	}
	return review, nil
}

func (c *Cluster) reviewRules(*http.Request) (any, error) {
	var review authorizationv1.SelfSubjectRulesReview
	for _, r := range c.resources {
		if r.lacks.IsZero() {
			review.Status.ResourceRules = append(review.Status.ResourceRules, authorizationv1.ResourceRule{Verbs: readVerbs, APIGroups: []string{r.Group}, Resources: []string{r.Name}})
		}
	}
	return review, nil
}
