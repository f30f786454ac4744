// Package faults has the fault proofs: a sweep that breaks each call of a cluster's life in turn, and random
// histories of several clusters in one account. Both run the real reconcilers. See docs/fault-proofs.md.
package faults
