import fc from "fast-check";

/** `MALFORMED_RUNS=300` multiplies the tries of every property, and `MALFORMED_SEED` picks others. */
const TIMES = Number(process.env.MALFORMED_RUNS ?? 1);
const SEED = Number(process.env.MALFORMED_SEED ?? 1);

export const TIMEOUT = 90_000 * TIMES;

/** Each name gets its own sequence. A try changes the server's state, so a failing one is not shrunk. */
export function forAll<T>(name: string, runs: number, values: fc.Arbitrary<T>, check: (value: T) => unknown) {
  const seed = [...name].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) | 0, SEED);
  return fc.assert(
    fc.asyncProperty(values, async (value) => void (await check(value))),
    { seed, numRuns: runs * TIMES, endOnFailure: true, unbiased: true },
  );
}

const NUMBERS =
  "0 -0 -1 1 0.5 2147483647 2147483648 -2147483649 9007199254740991 -9007199254740991 1e21 1e308 1e999";

/** None is an address or an absolute path: see `isDestination`. */
const TEXTS = [
  ...NUMBERS.split(" "),
  ...["", " ", "\0", "a\0b", "\ud800", "a\udfffb", "\r\n", "\ufeff", "\u202e", "e\u0301", "İß", "😀", "日本"],
  ...["__proto__", "constructor", "toString", "null", "NaN", "true", "%", "%00", "%zz", "%ED%A0%80", "_"],
  ...[
    "'",
    '"',
    "\\",
    "*",
    "**",
    "(",
    "[",
    "{",
    "{a,",
    "[z-a]",
    "(a+)+$",
    "a:*",
    "a & !b",
    "NEAR(",
    "-",
    '""',
  ],
  ...[".", "..", "a//b", "a/../b", "a/", "a/".repeat(80), "$&", "{{", "{{a.b}}", "<a", "```", "=1+1"],
  ...["0000-00-00", "0000-01-01", "9999-12-31", "2027-02-30T00:00:00Z", "+275760-09-13T00:00:00.000Z"],
  ...["1.", "1.x", "99999999999.abc", "99999999999999999999", "larger than 1e999 GB", "before 999999"],
  ...["last 99999999999 years", "a: &a [*a]", "? [a]: b", "a: !!binary x", "a: 1\na: 2", "- ".repeat(2000)],
  ...["x".repeat(255), "😀".repeat(127), `x${"😀".repeat(3000)}`, "a ".repeat(450), "(".repeat(900)],
  "x".repeat(70_000),
];

export const nested = (open: string, close: string, depth: number) =>
  `${open.repeat(depth)}1${close.repeat(depth)}`;

/** Values are JSON text, since `JSON.stringify` can write neither 1e999 nor 20,000 levels. */
export const wrongType = fc.constantFrom(...NUMBERS.split(" "), "true", "false", "[]", "[null]", "[[1]]");

const structure = fc.constantFrom(
  ...["null", "{}", '{"__proto__":{"polluted":1}}', '{"constructor":{"prototype":{"polluted":1}}}'],
  ...['{"toString":1,"valueOf":1}', '{"\\u0000":1}', '{"\\ud800":1}', '{"a":"\\u0000"}', '{"length":1e9}'],
  ...[100, 3000, 20_000].flatMap((depth) => [nested("[", "]", depth), nested('{"a":', "}", depth)]),
  `[${'"a",'.repeat(5000)}"a"]`,
);

const plain = fc.oneof({ arbitrary: fc.constantFrom(...TEXTS), weight: 6 }, fc.string({ unit: "binary" }));
const scalar = fc.oneof(
  wrongType,
  plain.map((text) => JSON.stringify(text.slice(0, 100))),
);

/** What a forged cursor or token might hold. */
const forged = fc
  .tuple(fc.array(scalar, { minLength: 1, maxLength: 3 }), fc.constantFrom("utf8", "base64url" as const))
  .map(([parts, encoding]) => Buffer.from(`[${parts.join()}]`).toString(encoding));

export const text = fc.oneof({ arbitrary: plain, weight: 6 }, forged);
export const junk = fc.oneof(
  wrongType,
  structure,
  text.map((value) => JSON.stringify(value)),
);

/** A value that the schema mostly accepts, so that it gets past validation, made of awkward parts. */
export function fitting(schema, texts = text, depth = 0): fc.Arbitrary<string> {
  const inner = (part) => fitting(part, texts, depth + 1);
  const choices = schema?.anyOf ?? schema?.oneOf;
  if (choices) return fc.oneof(...choices.map(inner));
  if (schema?.enum || schema?.const !== undefined)
    return fc.constantFrom(...(schema.enum ?? [schema.const])).map((value) => JSON.stringify(value));
  if (schema?.type === "null") return fc.constant("null");
  if (schema?.type === "boolean") return fc.constantFrom("true", "false");
  if (schema?.type === "string")
    return texts.map((value) => JSON.stringify(value.slice(0, schema.maxLength)));
  if (schema?.type === "integer" || schema?.type === "number")
    return fc.constantFrom(schema.minimum ?? -1e308, schema.maximum ?? 1e308, 0, 1, 2 ** 31).map(String);
  if (schema?.type === "array" && depth < 5)
    return fc.array(inner(schema.items), { maxLength: 3 }).map((items) => `[${items.join()}]`);
  if (!schema?.properties || depth >= 5) return junk;
  const fields = Object.entries(schema.properties).filter(([name]) => !isDestination(name));
  const requiredKeys = fields.map(([name]) => name).filter((name) => schema.required?.includes(name));
  return fc
    .record(Object.fromEntries(fields.map(([name, part]) => [name, inner(part)])), { requiredKeys })
    .map((record) => `{${Object.entries(record).map(([name, value]) => `"${name}":${value}`)}}`);
}

/**
 * Whether a field says where the server should connect or read. Such a field keeps its valid value, which is the
 * test's own server or folder, or gets one of the wrong type. Left out, it could mean a provider's real address.
 */
export const isDestination = (name: string, value?: unknown) =>
  /url$|uri$|endpoint|issuer|host|location|^provider$/i.test(name) ||
  /"(\w+:\/)?\//.test(JSON.stringify(value) ?? "");

/** The way to every part of a value. */
export function placesIn(value: unknown, way: string[] = []): string[][] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, part]) => [[...way, key], ...placesIn(part, [...way, key])]);
}

/** A value as JSON, with one part replaced by other JSON text, or without that left out. */
export function withPart(value: object, place: string[], json: string | undefined) {
  const copy = structuredClone(value);
  const parent = place.slice(0, -1).reduce((part, key) => part[key], copy);
  parent[place.at(-1)] = json === undefined ? undefined : "<spoiled>";
  return JSON.stringify(copy).replace('"<spoiled>"', () => json);
}

/** Cuts bytes short, or overwrites or inserts a few. */
export const damage = fc
  .tuple(
    fc.constantFrom("cut", "overwrite", "overwrite", "insert"),
    fc.nat(),
    fc.oneof(
      fc.uint8Array({ minLength: 1, maxLength: 4 }),
      fc.constantFrom(0, 0x7f, 0xff).map((byte) => Buffer.alloc(4, byte)),
    ),
  )
  .map(([how, nat, patch]) =>
    Object.assign(
      (bytes: Uint8Array) => {
        const at = nat % (bytes.length + 1);
        const rest = how === "cut" ? [] : [patch, bytes.subarray(how === "insert" ? at : at + patch.length)];
        return Buffer.concat([bytes.subarray(0, at), ...rest]);
      },
      { [fc.toStringMethod]: () => `${how} at ${nat}: ${Buffer.from(patch).toString("hex")}` },
    ),
  );
