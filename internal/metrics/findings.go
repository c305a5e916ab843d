package metrics

import "github.com/prometheus/client_golang/prometheus"

// Findings counts those of some clusters together.
type Findings struct {
	Counts   map[FindingLabels]int
	Clusters int
}

// FindingLabels are all that is told of a finding.
type FindingLabels struct{ Code, Severity string }

var (
	findingsDesc = prometheus.NewDesc("berth_findings", "Findings in the clusters that were counted, by code and severity.", []string{"code", "severity"}, nil)
	countedDesc  = prometheus.NewDesc("berth_findings_clusters", "Clusters whose findings were counted in the last ten minutes.", nil, nil)
)

// findings is asked at each scrape, and must not wait.
type findings func() Findings

func (findings) Describe(out chan<- *prometheus.Desc) {
	out <- findingsDesc
	out <- countedDesc
}

func (f findings) Collect(out chan<- prometheus.Metric) {
	last := f()
	out <- prometheus.MustNewConstMetric(countedDesc, prometheus.GaugeValue, float64(last.Clusters))
	for labels, count := range last.Counts {
		out <- prometheus.MustNewConstMetric(findingsDesc, prometheus.GaugeValue, float64(count), labels.Code, labels.Severity)
	}
}
