// Node's client queues four records for each write of a body. Code that does not wait for "drain" can so fill
// its memory with a body that would fit many times over. Once a request is backed up, its writes are joined here.

type Callback = (error?: Error | null) => void;

interface Outgoing {
  writableNeedDrain: boolean;
  writableEnded: boolean;
  write(...args: unknown[]): boolean;
  end(...args: unknown[]): unknown;
}

interface Batch {
  chunks: Uint8Array[];
  size: number;
  callbacks: Callback[];
}

const batchBytes = 64 << 10;

export function joinWrites(prototype: Outgoing): void {
  const { write, end } = prototype, { Buffer } = process.getBuiltinModule("buffer");
  const batches = new WeakMap<Outgoing, Batch>();

  function flush(request: Outgoing): void {
    const batch = batches.get(request);
    if (!batch) return;
    batches.delete(request);
    const { chunks, callbacks } = batch;
    write.call(request, Buffer.concat(chunks), (error?: Error | null) => callbacks.forEach((callback) => callback(error)));
  }

  prototype.write = function (chunk, ...rest): boolean {
    if (!this.writableNeedDrain || this.writableEnded || !(typeof chunk === "string" || chunk instanceof Uint8Array)) {
      flush(this);
      return write.call(this, chunk, ...rest);
    }
    if (!batches.has(this)) {
      batches.set(this, { chunks: [], size: 0, callbacks: [] });
      process.nextTick(flush, this);
    }
    const batch = batches.get(this)!, encoding = rest.find((argument) => typeof argument === "string") as NodeJS.BufferEncoding;
    const bytes = typeof chunk === "string" ? Buffer.from(chunk, encoding) : chunk;
    batch.chunks.push(bytes);
    batch.callbacks.push(...rest.filter((argument) => typeof argument === "function") as Callback[]);
    batch.size += bytes.length;
    if (batch.size >= batchBytes) flush(this);
    return false;
  };

  prototype.end = function (...args): unknown {
    flush(this);
    return end.apply(this, args);
  };
}
