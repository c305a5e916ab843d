// Package metrics counts what Berth does, for Prometheus. Anyone may read the result, so no label
// holds the name of a cluster, a user or an object.
package metrics

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"berth/internal/k8s"
)

// Metrics is the handler of /metrics, and what it reports.
type Metrics struct {
	http.Handler
	inFlight prometheus.Gauge
	seconds  *prometheus.HistogramVec
	writes   *prometheus.CounterVec
}

// New starts every count at zero.
func New(version string, clusters *k8s.Registry, countFindings func() Findings) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), watches{clusters}, findings(countFindings))
	add := promauto.With(registry)
	add.NewGauge(prometheus.GaugeOpts{
		Name: "berth_build_info", Help: "Always 1; the label is the release.", ConstLabels: prometheus.Labels{"version": version},
	}).Set(1)
	return &Metrics{
		Handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		inFlight: add.NewGauge(prometheus.GaugeOpts{
			Name: "berth_requests_in_flight", Help: "Requests being served, open streams included.",
		}),
		seconds: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "berth_request_duration_seconds", Help: "Time to answer, by route or action, and HTTP status.",
			Buckets: []float64{.001, .005, .025, .1, .25, 1, 2.5, 10},
		}, []string{"route", "code"}),
		writes: add.NewCounterVec(prometheus.CounterOpts{
			Name: "berth_writes_total", Help: "Writes to objects, by their outcome in the audit log.",
		}, []string{"outcome"}),
	}
}

// Begin notes that a request has arrived. Pass its result to End.
func (m *Metrics) Begin() time.Time {
	m.inFlight.Inc()
	return time.Now()
}

// End notes how a request was answered.
func (m *Metrics) End(route string, status int, began time.Time) {
	m.inFlight.Dec()
	m.seconds.WithLabelValues(route, strconv.Itoa(status)).Observe(time.Since(began).Seconds())
}

// Wrote counts one write.
func (m *Metrics) Wrote(outcome string) { m.writes.WithLabelValues(outcome).Inc() }

var watchesDesc = prometheus.NewDesc("berth_watches", "Watches that keep the caches current, by state.", []string{"state"}, nil)

// watches counts them at each scrape.
type watches struct{ clusters *k8s.Registry }

func (watches) Describe(out chan<- *prometheus.Desc) { out <- watchesDesc }

func (w watches) Collect(out chan<- prometheus.Metric) {
	for state, count := range w.clusters.WatchCounts() {
		out <- prometheus.MustNewConstMetric(watchesDesc, prometheus.GaugeValue, float64(count), state)
	}
}
