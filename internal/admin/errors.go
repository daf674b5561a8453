package admin

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/validation"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/identity"
	"github.com/weir-gateway/weir/internal/invalid"
	"github.com/weir-gateway/weir/internal/signin"
	"github.com/weir-gateway/weir/internal/store"
)

// Error is the body of every refusal.
type Error struct {
	status int
	header http.Header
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

// GetHeaders implements [huma.HeadersError].
func (e *Error) GetHeaders() http.Header { return e.header }

func (e *Error) retryAfter(wait time.Duration) *Error {
	e.header.Set("Retry-After", strconv.Itoa(int(math.Ceil(wait.Seconds()))))
	return e
}

var codes = map[int]string{
	http.StatusUnauthorized: "unauthorized", http.StatusForbidden: "forbidden", http.StatusNotFound: "not_found",
	http.StatusRequestTimeout: "request_timeout", http.StatusConflict: "conflict", http.StatusRequestEntityTooLarge: "request_too_large",
	http.StatusInternalServerError: "internal_error", http.StatusServiceUnavailable: "service_unavailable", http.StatusTooManyRequests: "rate_limited",
}

func newError(status int, message string) *Error {
	return &Error{status, http.Header{}, ErrorDetail{Code: cmp.Or(codes[status], "invalid_request"), Message: message}}
}

const maxMistakes = 100 // in one answer

func fieldError(mistakes invalid.Fields) *Error {
	mistakes = mistakes.First(maxMistakes)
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
		var limit int
		if _, err := fmt.Sscanf(message, "request body is too large limit=%d", &limit); err == nil {
			message = fmt.Sprintf("The request is larger than %d MiB.", limit>>20)
		}
		return newError(status, message)
	}
}

var plainer = strings.NewReplacer("invalid date/time for format "+time.RFC3339Nano, "must be a time like 2027-01-31T12:00:00Z; write the + of an offset as %2B")

// fieldsOf leaves out the values that huma would quote, which may be secrets.
func fieldsOf(causes []error) (mistakes invalid.Fields) {
	for _, cause := range causes {
		if detail, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
			path, message := strings.TrimPrefix(detail.Location, "body"), plainer.Replace(detail.Message)
			var missing string // which huma reports at the object that lacks it
			if _, err := fmt.Sscanf(message, validation.MsgExpectedRequiredProperty, &missing); err == nil {
				path, message = path+"."+missing, "is required"
			}
			mistakes.Add(strings.TrimPrefix(path, "."), "%s", message)
		}
	}
	return mistakes
}

// public returns what the caller is told of err. An unexpected cause goes to the server's log only.
func (a *api) public(operation string, err error) *Error {
	if e := expected(err); e != nil {
		return e
	}
	a.Log.Error("admin API", "operation", operation, "error", err)
	if !a.DB.Answers(storePatience) { // the operator's token gets this far without it
		return newError(http.StatusServiceUnavailable, "The database cannot be reached; try again shortly.").retryAfter(storePatience)
	}
	return newError(http.StatusInternalServerError, "Something went wrong; the server's log has the cause.")
}

// expected returns the answer to an error that is meant for the caller, or nil.
func expected(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if mistakes, ok := errors.AsType[invalid.Fields](err); ok {
		return fieldError(mistakes)
	}
	if conflict, ok := errors.AsType[store.Conflict](err); ok {
		return newError(http.StatusConflict, conflict.Error())
	}
	if forbidden, ok := errors.AsType[identity.Forbidden](err); ok {
		return newError(http.StatusForbidden, forbidden.Error())
	}
	if refused, ok := errors.AsType[signin.Refused](err); ok {
		e := newError(http.StatusUnauthorized, refused.Error())
		e.header.Set("WWW-Authenticate", "Bearer")
		return e
	}
	if tooMany, ok := errors.AsType[*signin.TooMany](err); ok {
		return newError(http.StatusTooManyRequests, tooMany.Message).retryAfter(tooMany.Wait)
	}
	if refused, ok := errors.AsType[*dialect.Error](err); ok {
		return modelError(refused)
	}
	if errors.Is(err, store.ErrNotFound) {
		return newError(http.StatusNotFound, err.Error())
	}
	return nil
}

func writeError(w http.ResponseWriter, e *Error) {
	maps.Copy(w.Header(), e.header)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(e.status)
	_ = marshal(w, e) // only the caller's leaving can fail it
}

func noRoute(w http.ResponseWriter, r *http.Request) {
	writeError(w, newError(http.StatusNotFound, "There is no route "+r.Method+" "+r.URL.EscapedPath()+"; see "+prefix+"/openapi.json."))
}

// Starting answers every call with service_starting, for the time before there is an API.
func Starting(w http.ResponseWriter, _ *http.Request) {
	e := newError(http.StatusServiceUnavailable, "The gateway is starting.")
	e.Detail.Code = "service_starting"
	writeError(w, e.retryAfter(time.Second))
}
