// Lets node:http and node:https send requests through the host, as fetch does.
//
// Node's own client stays as it is. Its agents connect to a server inside this process, which relays each request.

import type { ClientRequestArgs, IncomingMessage, ServerResponse } from "node:http";
import { open } from "./channel.ts";
import type { Head } from "./fetch.ts";
import { type Socket, socketPair } from "./socket.ts";

/** Headers about the connection to the relay, which say nothing about the host's. */
const hopByHop = /^(connection|keep-alive|transfer-encoding|expect)$/i;
const maxHeaderSize = 1 << 20;

export function routeAgentThroughHost({ Agent, globalAgent }: { Agent: { prototype: object }; globalAgent: { protocol: string } }): void {
  const { protocol } = globalAgent;
  Object.assign(Agent.prototype, { createConnection: (options: ClientRequestArgs): Socket => connect(protocol, options) });
}

function refusal(what: string): Error {
  return Object.assign(new Error(`refused: sandboxed code cannot ${what}`), { code: "EACCES" });
}

function connect(protocol: string, options: ClientRequestArgs): Socket {
  const [client, far] = socketPair(protocol === "https:");
  const fail = (error: Error): void => void client.destroy(error);
  const server = process.getBuiltinModule("http").createServer({ maxHeaderSize, requireHostHeader: false });
  const onRequest = (request: IncomingMessage, response: ServerResponse): void => {
    Promise.try(() => relay(targetOf(protocol, options, request.url!), request, response, fail)).catch(fail);
  };
  server
    .on("request", onRequest)
    .on("checkExpectation", onRequest)
    .on("upgrade", () => fail(refusal("upgrade a connection")))
    .on("connect", () => fail(refusal("open a tunnel with CONNECT")))
    .on("clientError", fail)
    .emit("connection", far);
  return client.setTimeout(options.timeout ?? 0).once("close", () => far.destroy());
}

function targetOf(protocol: string, { host, port, socketPath }: ClientRequestArgs, path: string): string {
  if (socketPath) throw refusal("connect to a socket file");
  if (!path.startsWith("/")) throw refusal('use a proxy: the path of a request must start with "/"');
  const name = process.getBuiltinModule("net").isIPv6(host!) ? `[${host}]` : host;
  // Only the origin is normalised, since a signature may cover the path as it was written.
  return new URL(`${protocol}//${name}:${port}`).origin + path;
}

function headersOf({ rawHeaders, headers }: IncomingMessage): string[][] {
  // Node sends no User-Agent of its own, and an empty one keeps the host from adding Go's.
  const pairs = "user-agent" in headers ? [] : [["user-agent", ""]];
  for (let i = 0; i < rawHeaders.length; i += 2) pairs.push(rawHeaders.slice(i, i + 2));
  return pairs.filter(([name]) => !hopByHop.test(name));
}

async function relay(url: string, request: IncomingMessage, response: ServerResponse, fail: (error: Error) => void): Promise<void> {
  const body = process.getBuiltinModule("buffer").Buffer.concat(await request.toArray()).toString("base64");
  if (request.socket.destroyed) return;

  response.sendDate = false;
  // On a reused connection, Deno's client sends a failed request again, even one that was aborted. The host has its own pool.
  response.shouldKeepAlive = false;
  const args = { url, method: request.method, redirect: "manual", headers: headersOf(request), body };
  const host = open<Head | string>("fetch", args, ({ value, error, code, more }) => {
    if (error && !response.headersSent) return fail(Object.assign(new Error(error), { code }));
    // Hanging up in the middle of a body is how the client learns that it is cut short.
    if (!more) return void (error ? request.socket.end() : response.end());
    if (typeof value === "string") return void response.write(value, "base64", host.more);
    try {
      response.writeHead(value.status, value.statusText, value.headers.filter(([name]) => !hopByHop.test(name)).flat()).flushHeaders();
      host.more();
    } catch (invalid) {
      fail(invalid as Error);
    }
  });
  response.once("close", host.cancel);
}
