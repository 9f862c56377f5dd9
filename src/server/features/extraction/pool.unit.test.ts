import { Readable } from "node:stream";
import { expect, it, onTestFinished, vi } from "vitest";
import { LIMITS } from "../../../shared/limits.ts";
import { ReaderPool } from "./pool.ts";

// A process that reads files compiles its libraries first, when it is run from the sources.
vi.setConfig({ testTimeout: 120_000 });

function poolWith(limits: Partial<ConstructorParameters<typeof ReaderPool>[0]> = {}) {
  const pool = new ReaderPool({ ...LIMITS.indexing, ...limits });
  onTestFinished(() => pool.close());
  return pool;
}
const { signal } = new AbortController();
const bytes = (text: string) => Readable.from([Buffer.from(text)]);
const endless = () => new Readable({ read() {} });

it("ends a reading that takes too long", async () => {
  expect(await poolWith({ seconds: 0.1 }).read("text", endless(), signal)).toEqual({
    error: "It could not be read within 0.1 seconds.",
  });
});

it("ends a reading that takes too much memory, and goes on with the next", async () => {
  const pool = poolWith({ memoryBytes: 300 * 1024 ** 2 });
  const piece = Buffer.alloc(1024 ** 2, "a");
  const flood = Readable.from(Array.from({ length: 600 }, () => piece));
  expect((await pool.read("text", flood, signal)).error).toContain("300 MB of memory");
  expect((await pool.read("text", bytes("Next"), signal)).text).toBe("Next");
});

it("reads other files past one that hangs, which a shutdown ends", async () => {
  const pool = poolWith();
  const stopping = new AbortController();
  const hanging = pool.read("text", endless(), stopping.signal);
  const others = await Promise.all(["a", "b", "c"].map((text) => pool.read("text", bytes(text), signal)));
  expect(others.map(({ text }) => text)).toEqual(["a", "b", "c"]);
  stopping.abort();
  await expect(hanging).rejects.toThrow("aborted");
});
