// Package report presents results: an experiment as tables, CSV and figures, and
// a solve's bounds as a figure.
//
//   - report.go: [Write] picks the format. A family is the results that come from one
//     entry of the request, which is several if the entry has a sweep.
//   - sections.go and notes.go: what the tables of table.go say. measures.go adds
//     the time of a decision, and the figures about a goal.
//   - markup.go: those tables as text and Markdown, with users' text escaped.
//   - latex.go: one table that is turned or split until it fits a page.
//   - numbers.go and digits.go: rounding. Bounds and intervals are rounded outward, and an
//     exact figure shows only the digits that are certain.
//   - csv.go: a row for each agent, with every digit. csv_played.go: one for each episode or step.
//   - figures.go, figures_sweep.go, figures_time.go and bounds.go: what the figures show. Package chart draws them.
//   - study.go, study_figure.go: a comparison of recorded runs, as tables, CSV and a figure.
package report
