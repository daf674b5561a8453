package webpage

import (
	"net/url"
	"regexp"
)

var (
	afterHost = regexp.MustCompile(`(?s)^([^/]*//[^/?#]*)(.*)`)
	notInURL  = regexp.MustCompile(`[^\w\-.~:/?#\[\]@!$&'()*+,;=%]+`)
)

// Encode percent-encodes the spaces, umlauts and the like in the path and query of an address as people write it.
// net/url would send such a query as it is, and decode the escapes in such a path, %2F included.
func Encode(address string) string {
	parts := afterHost.FindStringSubmatch(address)
	if parts == nil {
		return address
	}
	return parts[1] + notInURL.ReplaceAllStringFunc(parts[2], url.PathEscape)
}
