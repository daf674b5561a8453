// Package guard tests guardrails and masking through the real binary.
package guard
