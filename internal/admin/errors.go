package admin

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weir-gateway/weir/internal/invalid"
	"github.com/weir-gateway/weir/internal/store"
)

// Error is the body of every refusal.
type Error struct {
	status int
	Detail ErrorDetail `json:"error"`
}

// ErrorDetail says what went wrong.
type ErrorDetail struct {
	Code    string         `json:"code"`
	Message string         `json:"message"`
	Fields  invalid.Fields `json:"fields,omitempty"`
}

func (e *Error) Error() string { return e.Detail.Message }

// GetStatus implements [huma.StatusError].
func (e *Error) GetStatus() int { return e.status }

var codes = map[int]string{
	http.StatusUnauthorized: "unauthorized", http.StatusForbidden: "forbidden", http.StatusNotFound: "not_found",
	http.StatusRequestTimeout: "request_timeout", http.StatusConflict: "conflict", http.StatusRequestEntityTooLarge: "request_too_large",
	http.StatusInternalServerError: "internal_error", http.StatusServiceUnavailable: "service_starting",
}

func newError(status int, message string) *Error {
	return &Error{status, ErrorDetail{Code: cmp.Or(codes[status], "invalid_request"), Message: message}}
}

func fieldError(mistakes invalid.Fields) *Error {
	e := newError(http.StatusBadRequest, mistakes.Error())
	e.Detail.Fields = mistakes
	return e
}

// huma makes its own refusals through this package variable.
func init() {
	huma.NewError = func(status int, message string, causes ...error) huma.StatusError {
		if mistakes := fieldsOf(causes); len(mistakes) > 0 && (status == http.StatusBadRequest || status == http.StatusUnprocessableEntity) {
			return fieldError(mistakes)
		}
		return newError(status, message)
	}
}

// fieldsOf leaves out the values that huma would quote, which may be secrets.
func fieldsOf(causes []error) (mistakes invalid.Fields) {
	for _, cause := range causes {
		if detail, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
			mistakes.Add(strings.TrimPrefix(strings.TrimPrefix(detail.Location, "body"), "."), "%s", detail.Message)
		}
	}
	return mistakes
}

// public returns what the caller is told of err. An unexpected cause goes to the server's log only.
func (a *api) public(operation string, err error) *Error {
	if mistakes, ok := errors.AsType[invalid.Fields](err); ok {
		return fieldError(mistakes)
	}
	if conflict, ok := errors.AsType[store.Conflict](err); ok {
		return newError(http.StatusConflict, conflict.Error())
	}
	if errors.Is(err, store.ErrNotFound) {
		return newError(http.StatusNotFound, err.Error())
	}
	a.Log.Error("admin API", "operation", operation, "error", err)
	return newError(http.StatusInternalServerError, "Something went wrong; the server's log has the cause.")
}

func writeError(w http.ResponseWriter, e *Error) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(e.status)
	_ = marshal(w, e) // only the caller's leaving can fail it
}

// Starting answers every call with service_starting, for the time before there is an API.
func Starting(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Retry-After", "1")
	writeError(w, newError(http.StatusServiceUnavailable, "The gateway is starting."))
}
