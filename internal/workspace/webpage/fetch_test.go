package webpage

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/weir-gateway/weir/internal/egress"
)

var loopback = &egress.Transport{Guard: &egress.Guard{Allowed: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}}}

func TestPagesAreReadAsPeopleSeeThem(t *testing.T) {
	padding := "<!--" + strings.Repeat("x", 2000) + "-->"
	for _, c := range []struct{ name, contentType, body, title, text string }{
		{"blocks", "text/html", "<title> A\n b </title><nav><nav>x</nav>y</nav><h1>One</h1>t<b>w</b>o\n&amp;<style>p{}</style><br>three", "A b", "One\ntwo &\nthree"},
		{"a table", "text/html", "<table><tr><th>a<th>b<tr><td>1<td>2</table><pre>x\ny</pre>", "", "| a | b\n| 1 | 2\nx\ny"},
		{"Latin-1 by its header", "text/html; charset=iso-8859-1", "Gr\xfc\xdfe", "", "Grüße"},
		{"Latin-1 by its meta tag", "text/html", "<meta charset=iso-8859-1>Gr\xfc\xdfe", "", "Grüße"},
		{"UTF-8 that is not declared", "text/html", padding + "Grüße", "", "Grüße"},
		{"UTF-16", "text/plain", "\xff\xfeh\x00i\x00", "", "hi"},
		{"JSON", "application/ld+json", `{"a":"<b>"}`, "", `{"a":"<b>"}`},
		{"no type", "", "<html><p>hi", "", "hi"},
	} {
		var p Page
		if err := p.read([]byte(c.body), c.contentType); err != nil || p.Title != c.title || p.Text != c.text {
			t.Errorf("%s: got %q, %q, %v", c.name, p.Title, p.Text, err)
		}
	}
}

func TestFetchingIsBounded(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/circle":
			http.Redirect(w, r, "/circle", http.StatusFound)
		case "/picture":
			w.Header().Set("Content-Type", "image/png")
		case "/long":
			w.Header().Set("Content-Type", "text/plain")
			w.Header().Set("Content-Encoding", "gzip")
			z := gzip.NewWriter(w)
			_, _ = io.WriteString(z, strings.Repeat("a", 2*maxBytes))
			_ = z.Close()
		default:
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	for path, want := range map[string]string{"/circle": "too many redirects", "/picture": "image/png", "/gone": "404"} {
		if _, err := Fetch(t.Context(), loopback, server.URL+path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", path, err, want)
		}
	}
	if page, err := Fetch(t.Context(), loopback, server.URL+"/long"); err != nil || !page.Partial || len(page.Text) != maxBytes {
		t.Errorf("a long page was not cut: %v", err)
	}
}

func FuzzAnyPageGivesValidText(f *testing.F) {
	f.Add([]byte("<title>a</title><svg><p>b</svg>&#xD800;\xff"))
	f.Fuzz(func(t *testing.T, body []byte) {
		var p Page
		if err := p.read(body, "text/html"); err == nil && !utf8.ValidString(p.Title+p.Text) {
			t.Errorf("got %q, %q", p.Title, p.Text)
		}
	})
}

func TestAnAddressMayHoldSpacesAndUmlauts(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.RequestURI) }))
	defer server.Close()
	page, err := Fetch(t.Context(), loopback, server.URL+"/Köln/a%2Fb?q=grüner Tee&n=1")
	if want := "/K%C3%B6ln/a%2Fb?q=gr%C3%BCner%20Tee&n=1"; err != nil || page.Text != want {
		t.Errorf("got %+v, %v; want %s", page, err, want)
	}
}
