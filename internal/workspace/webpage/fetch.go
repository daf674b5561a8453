// Package webpage fetches a page from the web and reduces it to its text.
package webpage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"
	"time"

	"golang.org/x/net/html/charset"

	"github.com/weir-gateway/weir/internal/egress"
)

const (
	maxBytes     = 2 << 20 // after decompression
	maxRedirects = 5
	patience     = 20 * time.Second
)

// A Page is what a reader would see.
type Page struct {
	URL         string // after redirects
	Title, Text string
	Partial     bool // only its start was read
}

// Fetch reads HTML, plain text, JSON or XML. Every hop is dialled by transport, which is to be guarded.
func Fetch(ctx context.Context, transport http.RoundTripper, address string) (*Page, error) {
	if _, err := egress.ParseWebURL(address); err != nil {
		return nil, fmt.Errorf("the address %w", err)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("the page did not arrive within %s", patience))
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, Encode(address), nil)
	if err != nil {
		return nil, err
	}
	req.Header = http.Header{"User-Agent": {"Weir"}, "Accept": {"text/html, text/plain;q=0.9, */*;q=0.1"}}
	resp, err := (&http.Client{Transport: transport, CheckRedirect: checkRedirect}).Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %d", resp.StatusCode)
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxBytes))
	if err != nil {
		return nil, err
	}
	page := &Page{URL: resp.Request.URL.String(), Partial: len(body) == maxBytes}
	return page, page.read(body, resp.Header.Get("Content-Type"))
}

func checkRedirect(req *http.Request, via []*http.Request) error {
	if _, err := egress.ParseWebURL(req.URL.String()); err != nil {
		return fmt.Errorf("a redirect %w", err)
	} else if len(via) > maxRedirects {
		return errors.New("too many redirects")
	}
	return nil
}

func (p *Page) read(body []byte, contentType string) error {
	kind, _, _ := mime.ParseMediaType(contentType)
	if kind == "" {
		kind, _, _ = strings.Cut(http.DetectContentType(body), ";")
	}
	if !strings.HasPrefix(kind, "text/") && !strings.HasSuffix(kind, "json") && !strings.HasSuffix(kind, "xml") {
		return fmt.Errorf("it is %.64s, and only web pages and text can be read", kind)
	}
	// The guess goes by the first kilobyte, and takes one of ASCII for Windows-1252.
	if encoding, _, certain := charset.DetermineEncoding(body, contentType); certain || !looksLikeUTF8(body) {
		var err error
		if body, err = encoding.NewDecoder().Bytes(body); err != nil {
			return err
		}
	}
	text := strings.TrimPrefix(strings.ToValidUTF8(string(body), ""), "\ufeff")
	if p.Text = text; strings.Contains(kind, "html") {
		p.Title, p.Text = textOf(text)
	}
	return nil
}

// looksLikeUTF8 allows for a last character that was cut.
func looksLikeUTF8(b []byte) bool {
	valid := bytes.ToValidUTF8(b, nil)
	return len(b)-len(valid) < 4 && bytes.HasPrefix(b, valid)
}
