package mcpserver

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

func ping(id int) string { return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"ping"}`, id) }

// readAll reads input to its end, and returns the transport, the requests that it passed on, and its output.
func readAll(t *testing.T, input string) (*stdio, []*jsonrpc.Request, *strings.Builder) {
	t.Helper()
	var out strings.Builder
	transport := newStdio(strings.NewReader(input), &out)
	_, err := transport.Connect(t.Context())
	must(t, err)
	var requests []*jsonrpc.Request
	for {
		message, err := transport.Read(t.Context())
		if errors.Is(err, io.EOF) {
			return transport, requests, &out
		}
		must(t, err)
		requests = append(requests, message.(*jsonrpc.Request))
	}
}

func TestTheLimitsOfALine(t *testing.T) {
	// The id comes last, after a nested id and a string of brackets, so that only a right outline finds it.
	request := func(value string) string {
		return `{"jsonrpc":"2.0","method":"ping","params":{"id":0,"s":"\\\"}]","v":` + value + `},"id":"last"}` + "\n"
	}
	ofSize := func(size int) string { return request(`"` + strings.Repeat("x", size-len(request(`""`))) + `"`) }
	ofDepth := func(depth int) string { return request(strings.Repeat("[", depth-2) + strings.Repeat("]", depth-2)) }
	for name, c := range map[string]struct{ line, refusal string }{
		"as long as the limit": {ofSize(maxIncomingBytes), ""},
		"a byte longer":        {ofSize(maxIncomingBytes + 1), "over the limit of 16 MiB"},
		"as deep as the limit": {ofDepth(maxDepth), ""},
		"a level deeper":       {ofDepth(maxDepth + 1), "nested 1001 deep"},
	} {
		_, requests, out := readAll(t, c.line+ping(2))
		if len(requests) == 0 || requests[len(requests)-1].ID.Raw() != int64(2) {
			t.Errorf("%s: the next request, which has no line break, was lost", name)
		}
		accepted := len(requests) == 2 && out.Len() == 0
		refused := len(requests) == 1 && strings.Contains(out.String(), `"id":"last"`) && strings.Contains(out.String(), c.refusal)
		if c.refusal == "" && !accepted || c.refusal != "" && !refused {
			t.Errorf("%s: got %d requests, and the answer %s", name, len(requests), out)
		}
	}
}

func TestABatchIsAnsweredInOneLineAfterItsLastRequest(t *testing.T) {
	const notification = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	transport, requests, out := readAll(t, fmt.Sprintf("[%s]\n[%s,%s]\n%s\n", notification, ping(1), ping(2), ping(3)))
	if len(requests) != 4 {
		t.Fatalf("got %d requests", len(requests))
	}
	for _, id := range []int{2, 3, 1} {
		must(t, transport.Write(t.Context(), &jsonrpc.Response{ID: requests[id].ID, Result: []byte("{}")}))
	}
	answer := func(id int) string { return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"result":{}}`, id) }
	if want := fmt.Sprintf("%s\n[%s,%s]\n", answer(3), answer(2), answer(1)); out.String() != want {
		t.Errorf("got %swant %s", out, want)
	}
}

func TestAnIDTooLongToSendBackIsLeftOut(t *testing.T) {
	transport, requests, out := readAll(t, `{"jsonrpc":"2.0","method":"ping","id":"`+strings.Repeat("x", maxOutgoingBytes)+`"}`)
	must(t, transport.Write(t.Context(), &jsonrpc.Response{ID: requests[0].ID, Result: []byte("{}")}))
	if out.Len() > 200 || !strings.Contains(out.String(), "does not fit in one message") {
		t.Errorf("got %d bytes: %.200s", out.Len(), out)
	}
}
