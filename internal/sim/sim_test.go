package sim_test

import (
	"net/http"
	"strings"
)

const key = "sk-test"

// credentials gives the headers with which the provider on a path expects the key.
func credentials(path string) http.Header {
	switch strings.Split(path, "/")[1] {
	case "anthropic":
		return http.Header{"X-Api-Key": {key}, "Anthropic-Version": {"2023-06-01"}}
	case "gemini":
		return http.Header{"X-Goog-Api-Key": {key}}
	case "azure":
		return http.Header{"Api-Key": {key}}
	}
	return http.Header{"Authorization": {"Bearer " + key}}
}
