package k8s

import "errors"

// Home gives the way to the cluster in which Berth keeps its own objects: the named context, else the cluster
// that this pod runs in, else the only context.
func (r *Registry) Home(name string) (func() (*Cluster, error), error) {
	if name == "" {
		if pod, err := inClusterTarget(); err == nil {
			home := newCluster(r, InClusterName, pod)
			return func() (*Cluster, error) { return home, nil }, nil
		}
		names := r.Names(asKubeconfig)
		if len(names) != 1 {
			return nil, errors.New("outside a pod, one of the contexts must be named")
		}
		name = names[0]
	}
	find := func() (*Cluster, error) { return r.Cluster(asKubeconfig, name) }
	_, err := find()
	return find, err
}
