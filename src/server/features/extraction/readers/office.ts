import { posix } from "node:path";
import { text as streamText } from "node:stream/consumers";
import { DomUtils, parseDocument } from "htmlparser2";
import yauzl from "yauzl";
import { LIMITS } from "../../../../shared/limits.ts";
import { Refusal } from "../../../platform/errors.ts";
import { ENCRYPTED, type Extract, megabytes } from "../formats.ts";
import { compactSheet } from "./sparse-sheet.ts";

type Xml = ReturnType<typeof parseDocument>;
type Node = Parameters<typeof DomUtils.getElementsByTagName>[1];

/** An Office file is a zip of XML parts. One that is missing reads as empty. */
interface Package {
  names: string[];
  source(name: string): Promise<string>;
  part(name: string): Promise<Xml>;
}

const XML_PART = /\.(xml|rels)$/i;

const elements = (name: string, within: Node) => DomUtils.getElementsByTagName(name, within);

async function openPackage(bytes: Buffer): Promise<Package> {
  // With a password, the zip is wrapped in the container of the older formats.
  if (bytes.toString("hex", 0, 4) === "d0cf11e0") {
    if (bytes.includes("EncryptedPackage", 0, "utf16le")) throw new Refusal("invalid", ENCRYPTED);
    throw new Refusal(
      "invalid",
      "It is in an older Office format than its name says. Save it again in the current one.",
    );
  }
  const zip = await yauzl.fromBufferPromise(bytes);
  const entries = new Map<string, yauzl.Entry>();
  let unzipped = 0;
  for await (const entry of zip.eachEntry()) {
    entries.set(entry.fileName, entry);
    if (XML_PART.test(entry.fileName)) unzipped += entry.uncompressedSize;
  }
  const limit = LIMITS.indexing.unzippedBytes;
  if (unzipped > limit)
    throw new Refusal("too_large", `It unpacks to more than the ${megabytes(limit)} that are indexed.`);
  async function source(name: string): Promise<string> {
    const entry = entries.get(name);
    return entry ? streamText(await zip.openReadStreamPromise(entry)) : "";
  }
  return {
    names: [...entries.keys()],
    source,
    part: async (name) => parseDocument(await source(name), { xmlMode: true }),
  };
}

async function properties({ part }: Package): Promise<Extract> {
  const core = await part("docProps/core.xml");
  const value = (name: string): string => DomUtils.textContent(elements(name, core));
  return {
    date: Date.parse(value("dcterms:modified") || value("dcterms:created")),
    metadata: {
      title: value("dc:title"),
      author: value("dc:creator"),
      subject: value("dc:subject"),
      keywords: value("cp:keywords"),
    },
  };
}

/** The paragraphs of a slide (`a`) or of a Word part (`w`), without fields such as the slide's number. */
function paragraphs(xml: Xml, prefix: "a" | "w"): string[] {
  for (const field of elements("a:fld", xml)) DomUtils.removeElement(field);
  const pieces = ["t", "br", "tab"].map((name) => `${prefix}:${name}`);
  return elements(`${prefix}:p`, xml)
    .map((paragraph) =>
      DomUtils.findAll(({ name }) => pieces.includes(name), paragraph.children)
        .map((piece) => (piece.name === pieces[0] ? DomUtils.textContent(piece) : " "))
        .join("")
        .trim(),
    )
    .filter(Boolean);
}

export async function readDocx(bytes: Buffer): Promise<Extract> {
  const office = await openPackage(bytes);
  const [{ default: mammoth }, { htmlText }] = await Promise.all([import("mammoth"), import("./html.ts")]);
  // By way of HTML, since the plain text has neither footnotes nor the rows of tables.
  const convertImage = mammoth.images.imgElement(async () => ({ src: "" }));
  const { value } = await mammoth.convertToHtml(
    { buffer: bytes },
    { convertImage, includeEmbeddedStyleMap: false },
  );
  const margins = new Set<string>();
  for (const name of office.names.filter((part) => /^word\/(header|footer)\d*\.xml$/.test(part)))
    for (const line of paragraphs(await office.part(name), "w")) margins.add(line);
  return { ...(await properties(office)), text: [htmlText(value), ...margins].join("\n\n") };
}

function cellText(cell: unknown): string {
  // A time alone is stored as one on the calendar's day zero.
  if (cell instanceof Date)
    return cell
      .toISOString()
      .replace(/^1899-12-3.T|T00:00:00\.000Z|\.\d+Z/g, "")
      .replace("T", " ");
  // A spreadsheet shows 15 digits, and stores 0.1 + 0.2 with 17.
  if (typeof cell === "number" && !Number.isInteger(cell)) return String(Number(cell.toPrecision(15)));
  return String(cell ?? "").replace(/\s+/g, " ");
}

/** The workbook zipped anew, if a stray cell makes one of its sheets vast. */
async function compacted({ names, source }: Package): Promise<Buffer | undefined> {
  const sheets = new Map<string, string>();
  for (const name of names.filter((part) => /worksheets\/[^/]+\.xml$/i.test(part))) {
    const xml = compactSheet(await source(name));
    if (xml) sheets.set(name, xml);
  }
  if (sheets.size === 0) return undefined;
  const parts = names
    .filter((name) => XML_PART.test(name))
    .map(async (name) => ({ name, input: sheets.get(name) ?? (await source(name)) }));
  const { downloadZip } = await import("client-zip");
  return Buffer.from(await downloadZip(await Promise.all(parts)).arrayBuffer());
}

export async function readXlsx(bytes: Buffer): Promise<Extract> {
  const office = await openPackage(bytes);
  const { date, metadata } = await properties(office);
  const sheets = await (await import("read-excel-file/node")).default((await compacted(office)) ?? bytes);
  // A sheet that is only a chart has no data.
  const texts = sheets.map(({ sheet, data = [] }) =>
    [`# ${sheet}`, ...data.map((row) => row.map(cellText).join("\t").trimEnd()).filter(Boolean)].join("\n"),
  );
  return { date, metadata: { ...metadata, sheets: sheets.length }, text: texts.join("\n\n") };
}

/** The parts that a part refers to. */
async function related(office: Package, name: string): Promise<{ id: string; type: string; name: string }[]> {
  const { dir, base } = posix.parse(name);
  return elements("Relationship", await office.part(`${dir}/_rels/${base}.rels`)).map(({ attribs }) => ({
    id: attribs.Id ?? "",
    type: posix.basename(attribs.Type ?? ""),
    name: posix.resolve("/", dir, attribs.Target ?? "").slice(1),
  }));
}

/** Slides in the order that they are shown, each followed by its diagrams and notes. */
export async function readPptx(bytes: Buffer): Promise<Extract> {
  const office = await openPackage(bytes);
  const main = "ppt/presentation.xml";
  if (!office.names.includes(main)) throw new Error("It has no presentation.");
  const parts = new Map((await related(office, main)).map(({ id, name }) => [id, name]));
  const slides: string[] = [];
  for (const { attribs } of elements("p:sldId", await office.part(main))) {
    const slide = parts.get(attribs["r:id"] ?? "") ?? "";
    const more = (await related(office, slide)).filter(
      ({ type }) => type === "diagramData" || type === "notesSlide",
    );
    const xml = await Promise.all([slide, ...more.map(({ name }) => name)].map(office.part));
    slides.push([`# ${slides.length + 1}`, ...xml.flatMap((part) => paragraphs(part, "a"))].join("\n"));
  }
  const { date, metadata } = await properties(office);
  return { date, metadata: { ...metadata, slides: slides.length }, text: slides.join("\n\n") };
}
