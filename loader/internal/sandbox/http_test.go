package sandbox

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/triggerfish/triggerfish/loader/internal/egress"
)

const httpHelpers = `import http from "node:http"; import https from "node:https"; import { once } from "node:events";
	import { Readable } from "node:stream"; import { buffer, json, text } from "node:stream/consumers"; import { gunzipSync } from "node:zlib";
	const base = %q, { hostname, port } = new URL(base);
	const response = async (request) => (await once(request, "response"))[0];
	const send = (path, options = {}, body) => response(http.request(base + path, options).end(body));
	const echo = async (...args) => json(await send("/echo", ...args));
	const failure = (promise) => promise.then(() => "no failure", (error) => error.code);`

// Every expectation is checked against Deno's own node:http as well.
func TestHTTPBehavesLikeDenos(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ body, want string }{
		"argument forms": {`const out = [];
			for (const args of [[base + "/echo?1"], [new URL(base + "/echo?2")], [{ hostname, port, path: "/echo?3" }],
				[base, { path: "/echo?4" }]]) {
				out.push((await json(await new Promise((ok) => http.get(...args, ok)))).query);
			}
			return [...out, (await json(await response(new http.ClientRequest(base + "/echo?5").end()))).query]`, `["1","2","3","4","5"]`},
		"methods": {`const out = [];
			for (const method of ["get", "POST", "PUT", "PATCH", "DELETE", "PROPFIND"]) out.push((await echo({ method })).method);
			return [...out, await text(await send("/echo", { method: "HEAD" }))]`, `["GET","POST","PUT","PATCH","DELETE","PROPFIND",""]`},
		"request headers": {`const { headers } = await echo({ auth: "a:b", headers: { "X-A": ["1", "2"] } });
			return [headers["X-A"], headers.Authorization, "User-Agent" in headers, "Accept-Encoding" in headers]`,
			`[["1","2"],["Basic YTpi"],false,false]`},
		"response headers": {`const { headers, rawHeaders } = await send("/mirror", { headers: { "X-Mirror": "a" } });
			return [headers["x-mirror"], headers["set-cookie"], rawHeaders.filter((name) => name === "Set-Cookie").length]`,
			`["a",["a=1","b=2"],2]`},
		"status": {`const out = [];
			for (const code of [204, 304, 404]) {
				const r = await send("/status/" + code);
				out.push([r.statusCode, r.statusMessage, await text(r)]);
			}
			return out`, `[[204,"No Content",""],[304,"Not Modified",""],[404,"Not Found",""]]`},
		"no redirects": {`const r = await send("/status/302"); return [r.statusCode, r.headers.location]`, `[302,"/echo"]`},
		"gzip": {`const r = await send("/gzip"); return [r.headers["content-encoding"], String(gunzipSync(await buffer(r)))]`,
			`["gzip","unzipped"]`},
		"binary body": {`const body = Uint8Array.from({ length: 300_000 }, (_, i) => i);
			return (await buffer(await send("/mirror", { method: "PUT" }, body))).equals(body)`, `true`},
		"streamed body": {`const request = Readable.from(["a", "é"]).pipe(http.request(base + "/echo", { method: "POST" }));
			return (await json(await response(request))).body`, `"aé"`},
		"many small writes": {`const request = http.request(base + "/mirror", { method: "PUT" }), answer = response(request);
			let told = 0;
			for (let i = 0; i < 200_000; i++) request.write(String(i % 10).repeat(100));
			request.write("c3a9", "hex", () => told++), request.write(new Uint8Array([33])), request.end("?");
			const body = await buffer(await answer);
			return [body.length, String(body.subarray(-6)), told]`, `[20000004,"99é!?",1]`},
		"100-continue": {`const request = http.request(base + "/echo", { method: "POST", headers: { expect: "100-continue" } });
			return (await json(await response(request.on("continue", () => request.end("b"))))).body`, `"b"`},
		"large body": {`let size = 0; for await (const chunk of await send("/large")) size += chunk.length; return size >> 20`, `40`},
		"cut body":   {`return failure(text(await send("/cut")))`, `"ECONNRESET"`},
		"agents": {`class Own extends http.Agent { createConnection(...args) { return super.createConnection(...args); } }
			const agents = [false, new Own(), new http.Agent({ keepAlive: true, maxSockets: 1 })];
			return Promise.all(agents.flatMap((agent) => ["a", "b"].map(async (body) => (await echo({ agent, method: "POST" }, body)).body)))`,
			`["a","b","a","b","a","b"]`},
		"socket": {`const request = http.request(base + "/echo");
			request.setNoDelay(true);
			request.setSocketKeepAlive(true);
			await new Promise((ok) => request.on("socket", (socket) => socket.setKeepAlive(true).unref().ref().once("connect", ok)));
			return (await response(request.end())).statusCode`, `200`},
		"timeouts": {`const out = [];
			for (const request of [http.get(base + "/hang", { timeout: 20 }), http.get(base + "/hang").setTimeout(20)]) {
				out.push(failure(response(request.on("timeout", () => request.destroy()))));
			}
			return Promise.all(out)`, `["ECONNRESET","ECONNRESET"]`},
		"signal": {`return [await failure(send("/echo", { signal: AbortSignal.abort() })),
			await failure(send("/hang", { signal: AbortSignal.timeout(20) }))]`,
			`["ABORT_ERR","ABORT_ERR"]`},
		"destroy a stream": {`const r = await send("/stream"), [first] = await once(r, "data");
			r.destroy();
			return [String(first), (await send("/hung-up")).statusCode]`, `["first",200]`},
		"many at once": {`return (await Promise.all(Array.from({ length: 100 }, async (_, i) => json(await send("/echo?" + i)))))
			.every((r, i) => r.query == i)`, `true`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			base := fetchServer(t)
			for _, trusted := range []bool{false, true} {
				if got, err := runModule(t, testConfig(t, trusted, base), fmt.Sprintf(httpHelpers, base), c.body); got != c.want {
					t.Errorf("with Deno's own node:http: %t\ngot  %s, %.300v\nwant %s", trusted, got, err, c.want)
				}
			}
		})
	}
}

func TestHTTPByEveryImportStyle(t *testing.T) {
	t.Parallel()
	base := fetchServer(t)
	for style, imports := range importStyles {
		got, err := runModule(t, testConfig(t, false, base), strings.ReplaceAll(imports, "NAME", "http"),
			`return new Promise((ok, fail) => m.get("`+base+`/echo", (response) => ok(response.statusCode)).on("error", fail))`)
		if got != "200" {
			t.Errorf("%s: got %s, %.300v", style, got, err)
		}
	}
}

// Deno's client would send it again if it had reused a connection.
func TestDestroyedRequestIsNotSentAgain(t *testing.T) {
	t.Parallel()
	base := fetchServer(t)
	got, err := runModule(t, testConfig(t, false, base), fmt.Sprintf(httpHelpers, base), `
		await echo();
		await new Promise(setImmediate);
		const request = http.get(base + "/echo").once("finish", () => request.destroy());
		return failure(response(request))`)
	if got != `"ECONNRESET"` {
		t.Errorf("got %s, %.300v", got, err)
	}
}

func TestHTTPOptionsCannotSteerARequest(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.Host+r.RequestURI)
	}))
	defer server.Close()
	got, err := runModule(t, testConfig(t, false, server.URL), fmt.Sprintf(httpHelpers, server.URL), `
		const lookup = () => { throw new Error("lookup was asked"); };
		const out = [];
		for (const options of [{ headers: { host: "localhost" } }, { lookup }, { path: "//localhost/a/../%2f" }, { path: "/@localhost" }]) {
			out.push((await text(await send("/", options))).replace(hostname + ":" + port, "declared"));
		}
		return out`)
	if want := `["declared/","declared/","declared//localhost/a/../%2f","declared/@localhost"]`; got != want {
		t.Errorf("got %s, %.300v, want %s", got, err, want)
	}
}

func TestHTTPSAsksTheHostForTheRightURL(t *testing.T) {
	t.Parallel()
	config := testConfig(t, false)
	// This host sends nothing: it answers with the URL.
	config.Fetch = func(_ context.Context, request egress.Request) (egress.Response, error) {
		recorder := httptest.NewRecorder()
		_, _ = recorder.WriteString(request.URL)
		return egress.Response{Response: recorder.Result()}, nil
	}
	got, err := runModule(t, config, fmt.Sprintf(httpHelpers, "https://localhost"), `
		const out = [];
		for (const target of [base + "/a?b", "https://[::1]:8443", { host: "::1", agent: new https.Agent() }]) {
			const request = https.request(target), [socket] = await once(request, "socket");
			out.push(socket.encrypted && await text(await response(request.end())));
		}
		await new Promise((ok) => https.get(base).on("socket", (socket) => socket.on("secureConnect", ok)));
		return out`)
	if want := `["https://localhost/a?b","https://[::1]:8443/","https://[::1]/"]`; got != want {
		t.Errorf("got %s, %.300v, want %s", got, err, want)
	}
}

// It runs alone, or another test might take the closed port.
func TestHTTPErrors(t *testing.T) {
	base := fetchServer(t)
	abort := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	reset, untrusted, closed := httptest.NewServer(abort), httptest.NewUnstartedServer(abort), httptest.NewServer(abort)
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer reset.Close()
	defer untrusted.Close()
	closed.Close()

	for want, request := range map[string]string{
		"ECONNRESET":                      `http.get("` + reset.URL + `")`,
		"ECONNREFUSED":                    `http.get("` + closed.URL + `")`,
		"UNABLE_TO_VERIFY_LEAF_SIGNATURE": `https.get("` + untrusted.URL + `", { rejectUnauthorized: false })`,
		"EACCES":                          `https.get({ hostname: "localhost", port })`,
		"ETIMEDOUT":                       `http.get(base + "/hang")`,
	} {
		config := testConfig(t, false, base, reset.URL, untrusted.URL, closed.URL)
		if want == "ETIMEDOUT" {
			config.RequestTimeout = time.Millisecond
		}
		if got, err := runModule(t, config, fmt.Sprintf(httpHelpers, base), `return failure(response(`+request+`))`); got != quote(want) {
			t.Errorf("got %s, %.300v, want %s", got, err, want)
		}
	}
}

func TestHTTPIsRefusedInTheWordsOfFetch(t *testing.T) {
	t.Parallel()
	got, err := runModule(t, testConfig(t, false), fmt.Sprintf(httpHelpers, fetchServer(t)), `
		const [a, b] = await Promise.all([fetch(base), send("/")].map((promise) => promise.catch((error) => error.message)));
		return a === "fetch: " + b`)
	if got != "true" {
		t.Errorf("got %s, %.300v", got, err)
	}
}

func TestSnippetWaitsForARequestThatNobodyAwaits(t *testing.T) {
	t.Parallel()
	base := fetchServer(t)
	config := testConfig(t, false, base)
	config.Program = TypeScript
	process, err := Start(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	defer process.Stop()
	code := `import { get } from "node:http";
		export default () => void get("` + base + `/echo", (response) => response.resume().on("end", () => { throw new Error("it ended"); }));`
	if err := process.Call(t.Context(), "run", map[string]any{"code": code}, nil); err == nil || !strings.Contains(err.Error(), "it ended") {
		t.Errorf("got %.300v", err)
	}
}
