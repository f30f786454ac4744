// Command runtimeapi prints the feature gates and the metrics as JSON, for hack/tools/apicheck. It is also compiled
// against the released tree, so it may use only the released Go API.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"example.com/ballast/v3/pkg/feature"
	_ "example.com/ballast/v3/pkg/metrics" // registers the metrics
)

// item has the fields of apicheck's item that gates and metrics use.
type item struct {
	Name         string   `json:"name"`
	Type         string   `json:"type"`
	Default      string   `json:"default"`
	Restrictions []string `json:"restrictions"`
}

func main() {
	items := append(gateItems(), metricItems()...)
	slices.SortFunc(items, func(a, b item) int { return strings.Compare(a.Name, b.Name) })
	if err := json.NewEncoder(os.Stdout).Encode(items); err != nil {
		log.Fatal(err)
	}
}

func gateItems() (items []item) {
	for name, spec := range feature.NewGates().GetAll() {
		gate := item{Name: "feature gate " + string(name), Default: strconv.FormatBool(spec.Default)}
		if spec.LockToDefault {
			gate.Restrictions = []string{"locked to its default"}
		}
		items = append(items, gate)
	}
	return items
}

// A Desc shows its contents only as text.
var ownMetric = regexp.MustCompile(`fqName: "(ballast_\w+)".*variableLabels: (\{.*\})\}$`)

func metricItems() (items []item) {
	described := make(chan *prometheus.Desc)
	go func() {
		metrics.Registry.(prometheus.Collector).Describe(described)
		close(described)
	}()
	var descs []*prometheus.Desc
	for desc := range described {
		descs = append(descs, desc)
	}
	for _, desc := range descs {
		if match := ownMetric.FindStringSubmatch(desc.String()); match != nil {
			items = append(items, item{Name: "metric " + match[1], Type: metricType(desc) + match[2]})
		}
	}
	return items
}

// duplicate is a collector with the description of another.
type duplicate struct{ desc *prometheus.Desc }

func (d duplicate) Describe(descs chan<- *prometheus.Desc) { descs <- d.desc }
func (duplicate) Collect(chan<- prometheus.Metric)         {}

// metricType finds a metric's collector by registering it again, since a vector with no series cannot be gathered.
func metricType(desc *prometheus.Desc) string {
	registered, _ := errors.AsType[prometheus.AlreadyRegisteredError](metrics.Registry.Register(duplicate{desc}))
	switch collector := registered.ExistingCollector.(type) {
	case *prometheus.GaugeVec, prometheus.Gauge: // A gauge also has a counter's methods.
		return "gauge"
	case *prometheus.CounterVec, prometheus.Counter:
		return "counter"
	case *prometheus.HistogramVec:
		return "histogram"
	default:
		return fmt.Sprintf("%T", collector)
	}
}
