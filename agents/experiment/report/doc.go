// Package report presents results: an experiment as tables, per-episode CSV and
// figures, and a solve's bounds as a figure.
package report
