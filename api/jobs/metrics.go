package jobs

import (
	"context"
	"math"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/beliefgym/beliefgym/api/store"
)

type metrics struct {
	jobs     *prometheus.CounterVec
	seconds  *prometheus.HistogramVec
	rescued  prometheus.Counter
	episodes prometheus.Counter
}

func newMetrics() *metrics {
	m := &metrics{
		jobs: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "beliefgym_jobs_total", Help: "Jobs that this process worked on, by kind and outcome.",
		}, []string{"kind", "outcome"}),
		seconds: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "beliefgym_job_seconds", Help: "How long jobs ran.", Buckets: prometheus.ExponentialBuckets(0.01, 4, 8),
		}, []string{"kind"}),
		rescued: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "beliefgym_jobs_rescued_total", Help: "Jobs of silent workers that this process put back.",
		}),
		episodes: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "beliefgym_job_episodes_total", Help: "Episodes that this process's jobs played.",
		}),
	}
	for _, kind := range []string{startQueue, solveQueue, simulateQueue} {
		m.jobs.WithLabelValues(kind, "done") // shown from the start, as zero
	}
	return m
}

func (m *metrics) observe(kind, outcome string, took time.Duration) {
	m.jobs.WithLabelValues(kind, outcome).Inc()
	m.seconds.WithLabelValues(kind).Observe(took.Seconds())
}

// Collectors are the queue's Prometheus metrics.
func (q *Queue) Collectors() []prometheus.Collector {
	return []prometheus.Collector{
		q.metrics.jobs, q.metrics.seconds, q.metrics.rescued, q.metrics.episodes,
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "beliefgym_jobs_running", Help: "Jobs that this process is working on.",
		}, q.countRunning),
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "beliefgym_experiments_unfinished", Help: "Queued or running experiments in the database; NaN if it does not answer.",
		}, q.countUnfinished),
	}
}

func (q *Queue) countRunning() (n float64) {
	for range q.running.Range {
		n++
	}
	return n
}

func (q *Queue) countUnfinished() float64 {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	var n int
	err := q.store.Read(ctx, func(tx *store.Tx) (err error) {
		n, err = tx.UnfinishedExperiments()
		return err
	})
	if err != nil {
		return math.NaN()
	}
	return float64(n)
}
