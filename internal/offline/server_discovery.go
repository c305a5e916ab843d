package offline

import (
	"net/http"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var readVerbs = []string{"get", "list", "watch"}

func (c *Cluster) groups(*http.Request) (any, error) {
	var list metav1.APIGroupList
	for _, kind := range c.Kinds() {
		if kind.Group == "" {
			continue
		}
		at := slices.IndexFunc(list.Groups, func(group metav1.APIGroup) bool { return group.Name == kind.Group })
		if at < 0 {
			at, list.Groups = len(list.Groups), append(list.Groups, metav1.APIGroup{Name: kind.Group})
		}
		group := &list.Groups[at]
		for _, version := range c.resources[kind].versions {
			if served := (metav1.GroupVersionForDiscovery{GroupVersion: kind.Group + "/" + version, Version: version}); !slices.Contains(group.Versions, served) {
				group.Versions = append(group.Versions, served)
			}
		}
		group.PreferredVersion = group.Versions[0]
	}
	return list, nil
}

func (c *Cluster) discover(request *http.Request) (any, error) {
	gv := schema.GroupVersion{Group: request.PathValue("group"), Version: request.PathValue("version")}
	list := metav1.APIResourceList{GroupVersion: gv.String()}
	for _, kind := range c.Kinds() {
		if r := c.resources[kind]; r.Group == gv.Group && slices.Contains(r.versions, gv.Version) {
			list.APIResources = append(list.APIResources, metav1.APIResource{
				Name: r.Name, SingularName: strings.ToLower(r.Kind), Kind: r.Kind, Namespaced: r.Namespaced, ShortNames: r.ShortNames, Verbs: readVerbs,
			})
		}
	}
	if len(list.APIResources) == 0 {
		return nil, errNotServed
	}
	return list, nil
}
