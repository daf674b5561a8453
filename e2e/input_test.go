package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/weir-gateway/weir/e2e/rig"
)

func TestABadRequestIsRefusedByItsCauseInTheCallersDialect(t *testing.T) {
	t.Parallel()
	w := rig.Config{}.Run(t)
	for body, cause := range map[string]string{
		``:                                   "document ends",
		`{"model":"custom/m","messages":[`:   "document ends",
		`{"model":'custom/m'}`:               "at byte 9",
		`[]`:                                 "JSON object",
		`{"messages":[]}`:                    "model",
		`{"model":7,"messages":[]}`:          "must be a string",
		`{"model":"custom/m"}`:               "messages",
		rig.ChatBody("a", `"model":"b"`):     "duplicate key",
		rig.ChatBody("a", `"Model":"b"`):     "must be spelled",
		rig.ChatBody("a", "\"x\":\"\xff\""):  "invalid UTF-8",
		rig.ChatBody("a\r\nX-Evil: 1", ""):   "one line",
		strings.Repeat(`{"a":`, 1_000_000):   "nesting deeper",
		rig.ChatBody("a", `"stream":"true"`): "must be a boolean",
	} {
		w.Post(chatPath, body).Refused(400, "invalid_request", cause).Has("error.code", "invalid_request", "error.type", "invalid_request_error")
		w.Post("/compat/messages", body).Refused(400, "invalid_request", cause).Has("type", "error", "error.type", "invalid_request_error")
	}
	w.Post("/compat/models/x:generateContent", "{").Refused(400, "invalid_request").Has("error.code", 400, "error.details.0.reason", "invalid_request")
	w.Post(chatPath, "{}", "Content-Encoding", "gzip").Refused(415, "invalid_request", "Content-Encoding")
	if len(w.Sim.Calls()) != 0 {
		t.Error("a bad request went upstream")
	}
	w.Post(chatPath, "\ufeff"+rig.ChatBody("custom/m", "")+"\r\n", "Content-Type", "application/x-www-form-urlencoded").Expect(200)
}

// sendPart sends a request's head and the start of its body, and waits for the answer.
func sendPart(t *testing.T, w *rig.Weir, header, body string) (int, string) {
	conn, err := net.Dial("tcp", strings.TrimPrefix(w.URL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: weir\r\nx-aig-token: %s\r\n%s\r\n\r\n%s", rig.Gateway+chatPath, rig.Token, header, body)
	resp, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	answer, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, string(answer)
}

func TestAnOversizedBodyIsRefusedWithoutWaitingForIt(t *testing.T) {
	t.Parallel()
	w := rig.Config{Gateway: "max_request_bytes: 100"}.Run(t)
	for header, body := range map[string]string{"Content-Length: 101": "{", "Transfer-Encoding: chunked": "c8\r\n" + strings.Repeat(" ", 200) + "\r\n"} {
		if status, answer := sendPart(t, w, header, body); status != 413 || !strings.Contains(answer, "max_request_bytes of 100") {
			t.Errorf("%s: %d %s", header, status, answer)
		}
	}
}

func TestAStalledBodyIsRefusedAndLogged(t *testing.T) {
	t.Parallel()
	w := rig.Config{}.Run(t)
	if status, answer := sendPart(t, w, "Content-Length: 500", `{"model"`); status != 408 || !strings.Contains(answer, "too slowly") {
		t.Errorf("%d %s", status, answer)
	}
	w.Entries(1).Has("items.0.error_code", "request_timeout")
}
