import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import { text } from "node:stream/consumers";

/** Other people's titles and file names, without the control characters that a terminal would obey. */
export const printable = (text: string): string => text.replace(/\p{Cc}/gu, "\uFFFD");

export function print(json: boolean | undefined, data: unknown, lines: string[]): void {
  console.log(json ? JSON.stringify(data) : lines.map(printable).join("\n"));
}

export const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`;

const REDRAW_MS = 100;

/** Lends `work` a status line on standard error, which is drawn only on a terminal and is gone afterwards. */
export async function withProgress<T>(work: (show: (status: string) => void) => Promise<T>): Promise<T> {
  const { stderr } = process;
  if (!stderr.isTTY) return work(() => {});
  let status = "";
  const draw = (text: string): void => {
    stderr.write(`\r${text.slice(0, (stderr.columns || 80) - 1)}`);
    stderr.clearLine(1);
  };
  const timer = setInterval(() => draw(status), REDRAW_MS);
  try {
    return await work((next) => {
      status = next;
    });
  } finally {
    clearInterval(timer);
    draw("");
  }
}

/** Asks at the terminal. Without one, fails and names the flags that would have answered. */
export async function ask(question: string, flags: string, { secret = false } = {}): Promise<string> {
  if (!process.stdin.isTTY) throw new Error(`There is no terminal to ask at. Give ${flags}.`);
  const output = secret ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
  const reader = createInterface({ input: process.stdin, output, terminal: true });
  const left = new Promise<never>((_, reject) => reader.once("close", () => reject(new Error("Cancelled."))));
  if (secret) process.stderr.write(question);
  try {
    return await Promise.race([reader.question(question), left]);
  } finally {
    reader.close();
    if (secret) process.stderr.write("\n");
  }
}

/** A password or key from standard input, without the line ending that `echo` adds. */
export async function pipedSecret(): Promise<string> {
  return (await text(process.stdin)).replace(/\r?\n$/, "");
}
