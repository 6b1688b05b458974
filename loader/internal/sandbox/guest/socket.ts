// A connection that stays inside the process, with as much of net.Socket as HTTP clients use.

import type { Duplex } from "node:stream";

export interface Socket extends Duplex {
  setTimeout(milliseconds: number, listener?: () => void): this;
}

type Done = (error?: Error | null) => void;

let MemorySocket: ReturnType<typeof defineMemorySocket>;

/** Returns the two ends of a connection. */
export function socketPair(encrypted: boolean): [Socket, Socket] {
  MemorySocket ??= defineMemorySocket();
  const near = new MemorySocket(encrypted), far = new MemorySocket(encrypted);
  near.peer = far;
  far.peer = near;
  return [near, far];
}

/** The class is made on demand, since loading node:stream takes time. */
function defineMemorySocket() {
  return class MemorySocket extends process.getBuiltinModule("stream").Duplex {
    peer!: MemorySocket;
    connecting = false;
    timeout = 0;
    authorized?: boolean;
    encrypted?: boolean;
    #timer?: ReturnType<typeof setTimeout>;
    /** Ends the write that waits for the peer to read. */
    #written?: Done;

    constructor(encrypted: boolean) {
      super({ allowHalfOpen: false });
      if (encrypted) this.encrypted = this.authorized = true;
    }

    override _construct(done: Done): void {
      // One more tick, so that the request's "socket" event comes first.
      process.nextTick(() => {
        for (const event of ["connect", "ready", ...this.encrypted ? ["secureConnect"] : []]) this.emit(event);
        done();
      });
    }

    override _read(): void {
      const written = this.peer.#written;
      this.peer.#written = undefined;
      written?.();
    }

    override _write(chunk: Uint8Array, _encoding: string, done: Done): void {
      if (chunk.length === 0) return done();
      this.#restartTimer();
      this.peer.#restartTimer();
      // Not at once: the peer's HTTP parser may be on the stack, and cannot be entered twice.
      process.nextTick(() => {
        this.#written = done;
        this.peer.push(chunk);
      });
    }

    /** Writes that have queued up go as one, since each takes a tick and a buffer on the other side. */
    override _writev(writes: { chunk: Uint8Array }[], done: Done): void {
      this._write(process.getBuiltinModule("buffer").Buffer.concat(writes.map(({ chunk }) => chunk)), "buffer", done);
    }

    override _final(done: Done): void {
      this.peer.push(null);
      done();
    }

    override _destroy(error: Error | null, done: Done): void {
      clearTimeout(this.#timer);
      done(error);
    }

    #restartTimer(): void {
      clearTimeout(this.#timer);
      if (this.timeout > 0 && !this.destroyed) this.#timer = setTimeout(() => this.emit("timeout"), this.timeout);
    }

    setTimeout(milliseconds: number, listener?: () => void): this {
      this.timeout = milliseconds;
      this.#restartTimer();
      if (listener) this[milliseconds > 0 ? "once" : "off"]("timeout", listener);
      return this;
    }

    destroySoon(): void {
      this.end(() => this.destroy());
    }

    address = (): object => ({});
    getPeerCertificate = (): object => ({});
    setNoDelay = (): this => this;
    setKeepAlive = (): this => this;
    ref = (): this => this;
    unref = (): this => this;
  };
}
