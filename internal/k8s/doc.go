// Package k8s is the only package that calls a cluster.
//
// A [Registry] turns kubeconfig files into [Cluster] values, one for each context. Every call is made for
// a [Caller], and the cluster's RBAC decides its outcome: either the request is sent as the caller, or the
// answer comes from a cache after an access review sent as the caller. Caches and watches are filled with
// the kubeconfig's own identity, so whoever reads a [Watch] or a [Cache] directly must call [Cluster.Can].
//
// Requests go through client-go's clients, which share one transport for each cluster; it acts as the caller in a
// request's context. A [Watch] is a Reflector whose store is a [Sink].
//
// Errors are *problem.Error values that keep the API server's own error as their cause.
package k8s
