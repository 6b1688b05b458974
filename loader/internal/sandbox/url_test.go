package sandbox

import (
	"bufio"
	"encoding/hex"
	"fmt"
	"net"
	"net/textproto"
	"strings"
	"testing"
)

// rawServer answers with the target and credential that it was sent, or redirects to what X-Location spells in hex.
// net/http would refuse some of these targets.
func rawServer(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	base := "http://" + listener.Addr().String()
	go func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			reader := textproto.NewReader(bufio.NewReader(connection))
			line, _ := reader.ReadLine()
			header, _ := reader.ReadMIMEHeader()
			// The absolute form names the same resource.
			target := strings.TrimPrefix(strings.TrimSuffix(strings.TrimPrefix(line, "GET "), " HTTP/1.1"), base)
			status, body := "200 OK", fmt.Sprintf("%+q %s", target, header.Get("Authorization"))
			if location, _ := hex.DecodeString(header.Get("X-Location")); target == "/from/a%2Fb|c/here?x" {
				status = fmt.Sprintf("302 Found\r\nLocation: %s", location)
			}
			_, _ = fmt.Fprintf(connection, "HTTP/1.1 %s\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s", status, len(body), body)
			_ = connection.Close()
		}
	}()
	return base
}

func TestURLsAreSentAsDenoSendsThem(t *testing.T) {
	t.Parallel()
	base := rawServer(t)
	helpers := fmt.Sprintf(`import http from "node:http"; import { text } from "node:stream/consumers";
		const base = %q, { host, hostname, port } = new URL(base);
		const paths = ["/a%%2Fb|c", "/50%%off", "/%%", "/%%zz?%%zz", "/a%%2fb", "/%%41", "/a/../b", "/a/%%2e%%2E/b", "//a",
			"//a|b%%2F", "/?", "/a?b?c#d", "/é?é", "/😀", "/a;b=c,d", "/*"];
		for (let code = 0x20; code < 0x7f; code++) {
			paths.push("/a%%2F" + String.fromCharCode(code) + "b", "/?a" + String.fromCharCode(code) + "b");
		}
		const urls = [...paths.map((path) => base + path), base, base + "?a",
			...["a:50%%off", "a%%40b:c|d", "a", ":b", "é:%%C3%%A9"].map((user) => "http://" + user + "@" + host)];
		const locations = [...paths, "next", "../up|", "?only", "#only/../x", "\\back\\slash", "/\t/" + host + "/tab",
			"HTTP://" + host + "/upper", "http:next", "http://[bad",
			"//" + host + "/a%%2Fb|c", "http://a:b@" + host, "http://0x7f.1:" + port + "/hex"].filter((location) => !location.startsWith("//a"));
		const show = (sent) => sent.then(async (response) => await response.text() + " " + response.url, (error) => error.name);
		const byNode = (path) => new Promise((ok, fail) => http.get({ hostname, port, path }, ok).on("error", fail))
			.then(text, () => "error");`, base)
	const body = `const out = [];
		for (const url of urls) out.push("fetch " + url + " -> " + await show(fetch(url)));
		for (const location of locations) {
			const headers = { "x-location": new TextEncoder().encode(location).toHex() };
			out.push("redirect " + location + " -> " + await show(fetch(base + "/from/a%2Fb|c/here?x", { headers })));
		}
		// Node sends these raw, which HTTP does not allow.
		for (const path of paths.filter((path) => !/[#é]/.test(path))) out.push("node:http " + path + " -> " + await byNode(path));
		return out.join("\n")`
	var lines [2][]string
	for i, trusted := range []bool{false, true} {
		output, err := runModule(t, testConfig(t, trusted, base), helpers, body)
		lines[i] = strings.Split(output, `\n`)
		if err != nil || !strings.Contains(lines[i][0], `-> \"/a%2Fb|c\"`) {
			t.Fatalf("with Deno's own: %t: got %.300s, %v", trusted, output, err)
		}
	}
	for i, denos := range lines[1] {
		if lines[0][i] != denos {
			t.Errorf("\nours:   %s\nDeno's: %s", lines[0][i], denos)
		}
	}
}
