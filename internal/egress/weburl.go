package egress

import (
	"errors"
	"net/url"
	"strconv"
)

const maxWebURL = 2048

// ParseWebURL reads an http or https URL that holds no password.
func ParseWebURL(s string) (*url.URL, error) {
	u, err := url.Parse(s)
	if err != nil || len(s) > maxWebURL || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil {
		return nil, errors.New("must be an http or https URL of at most 2048 bytes, without a user or password")
	}
	return u, nil
}

// CheckPort refuses a port that nothing can listen on.
func CheckPort(u *url.URL) error {
	if port, err := strconv.ParseUint(u.Port(), 10, 16); u.Port() != "" && (err != nil || port == 0) {
		return errors.New("must have a port from 1 to 65535")
	}
	return nil
}
