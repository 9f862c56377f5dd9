import sharp from "sharp";
import { describe, expect, it, vi } from "vitest";
import { indexed, picture, settled } from "../../../../test/support/indexing.ts";
import { newDrive } from "../../../../test/support/people.ts";
import {
  docx,
  HEIC,
  JAPANESE_FONT,
  PDF_PASSWORD,
  paragraph,
  pdf,
  pptx,
  xlsx,
} from "../../../../test/support/samples.ts";
import { testServer } from "../../../../test/support/server.ts";
import { unzip, zipOf } from "../../../../test/support/transfer.ts";
import { LIMITS } from "../../../shared/limits.ts";

// A process that reads files compiles its libraries first, when it is run from the sources.
vi.setConfig({ testTimeout: 120_000 });

const server = await testServer();
const { owner } = server;
const driveId = await newDrive(owner);
const read = (name: string, body: string | Uint8Array) => indexed(owner, driveId, name, body);

async function thumbnail(pageId: string, size: "tile" | "preview" = "tile") {
  const response = await owner.api.fetch("GET /api/pages/{pageId}/thumbnail", { pageId, size });
  const image = sharp(await response.arrayBuffer());
  const { data, info } = await image.clone().raw().toBuffer({ resolveWithObject: true });
  const colourAt = (x: number, y: number) =>
    [...data.subarray(3 * (y * info.width + x)).subarray(0, 3)]
      .map((value) => Math.round(value / 255))
      .join("");
  return { ...(await image.metadata()), colourAt, data };
}

describe("documents", () => {
  it("reads a PDF's pages and properties, and draws its first page", async () => {
    const info = "/Title(Price list)/Author(Sales)/CreationDate(D:20200102030405Z)";
    const file = await read("a.pdf", pdf(["Café prices\nsecond line", "Last page"], { info }));
    expect(file.text).toBe("Café prices\nsecond line\n\nLast page");
    expect(file.metadata).toEqual({ title: "Price list", author: "Sales", pages: 2 });
    expect(file.file).toMatchObject({ kind: "pdf", state: "done", date: "2020-01-02T03:04:05.000Z" });
    const page = await thumbnail(file.id, "preview");
    expect(page.height).toBe(800);
    expect(page.data.some((value) => value < 100)).toBe(true);
  });

  it("reads Japanese in a font that is not embedded", async () => {
    expect((await read("j.pdf", pdf(["\x93\xfa\x96\x7b"], { font: JAPANESE_FONT }))).text).toBe("日本");
  });

  it("reads a Word document's split words, tables and footer", async () => {
    const table = `<w:tbl><w:tr><w:tc>${paragraph("Plan")}</w:tc><w:tc>${paragraph("Price")}</w:tc></w:tr></w:tbl>`;
    const file = await read(
      "a.docx",
      await docx(paragraph("Quar", "terly &lt;b&gt;") + table, paragraph("Internal")),
    );
    expect(file.text).toBe("Quarterly <b>\n\nPlan\tPrice\n\nInternal");
    expect(file.metadata).toEqual({ author: "Finance & Legal" });
    expect(file.file).toMatchObject({ kind: "document", date: "2021-03-04T05:06:07.000Z" });
  });

  it("reads every sheet, with dates and numbers as they are shown", async () => {
    const file = await read(
      "a.xlsx",
      await xlsx({
        Costs: [["Rent", 0.1 + 0.2, new Date("2024-02-29")]],
        Notes: [["Über", new Date("1899-12-30T06:00Z"), 1234567890123456]],
        Chart: [],
      }),
    );
    expect(file.text).toBe(
      "# Costs\nRent\t0.3\t2024-02-29\n\n# Notes\nÜber\t06:00:00\t1234567890123456\n\n# Chart",
    );
    expect(file.metadata.sheets).toBe(3);
  });

  it("reads a sheet with a stray cell in its far corner", async () => {
    const parts = await unzip(await xlsx({ Costs: [["Rent", 9]], Notes: [["Near"]] }));
    const name = "xl/worksheets/sheet1.xml";
    const far = `<row r="1048576"><c r="C1048576" s="1"/><c s="0" r="XFD1048576"><v>7</v></c></row></sheetData>`;
    const sheet = String(parts[name]).replace("</sheetData>", far);
    expect((await read("far.xlsx", await zipOf({ ...parts, [name]: sheet }))).text).toBe(
      "# Costs\nRent\t9\n\t\t7\n\n# Notes\nNear",
    );
  });

  it.each(["latin1", "utf8"] as const)(
    "reads a web page that says Windows-1252 and is %s",
    async (encoding) => {
      const html = `<meta http-equiv=Content-Type content="text/html; charset=windows-1252"><p>Crème brûlée`;
      expect(await read(`${encoding}.htm`, Buffer.from(html, encoding))).toMatchObject({
        text: "Crème brûlée",
        file: { state: "done" },
      });
    },
  );

  it("reads a file again when a rename mends its extension, and only then", async () => {
    const renamed = async (from: string, title: string) => {
      const { id: pageId } = await read(from, pdf(["Mended"]));
      await owner.api("PATCH /api/pages/{pageId}", { pageId, title });
      const { headers } = await owner.api.fetch("GET /api/pages/{pageId}/file", { pageId });
      const { text, file } = await settled(owner, pageId);
      return [text, file.kind, file.error, headers.get("content-type")];
    };
    const asPdf = ["Mended", "pdf", null, "application/pdf"];
    expect(await renamed("wrong.docx", "right.pdf")).toEqual(asPdf);
    expect(await renamed("scan", "scan.pdf")).toEqual(asPdf);
    expect(await renamed("sound.pdf", "sound.zip")).toEqual(asPdf);
  });

  it("reads slides in the order shown, with their notes", async () => {
    const file = await read("A.PPTX", await pptx([{ text: "Opening", notes: "Smile" }, { text: "Q&amp;A" }]));
    expect(file.text).toBe("# 1\nOpening\nSmile\n\n# 2\nQ&A");
    expect(file.file.kind).toBe("presentation");
  });

  it("reads what a web page shows", async () => {
    const html = `<title>Menu &amp; more</title><style>p{}</style><h1>Soup</h1><script>hidden()</script><p>Le<b>ek</b> <a href="/x">&euro;4</a><img alt="bowl"><table><tr><th>a<td>b</table>`;
    const file = await read("a.html", html);
    expect(file.text).toBe("Soup\n\nLeek €4 bowl\n\na\tb");
    expect(file.metadata).toEqual({ title: "Menu & more" });
  });
});

describe("text", () => {
  const text = "name,city\nZoë,東京\n";
  it.each([
    ["a byte order mark", `\ufeff${text}`],
    ["CRLF", text.replaceAll("\n", "\r\n")],
    ["a stray NUL", `${text}\0`],
    ["CR", text.replaceAll("\n", "\r")],
    ["UTF-16", Buffer.from(`\ufeff${text}`, "utf16le")],
    ["big-endian UTF-16", Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
  ])("is the same with %s", async (name, body) => {
    expect(await read(`${name}.csv`, body)).toMatchObject({
      text,
      file: { state: "done", kind: "spreadsheet" },
    });
  });

  it("names an old encoding as the cause, and keeps what can be read", async () => {
    const file = await read("old.txt", Buffer.from("café menu", "latin1"));
    expect(file.text).toContain("menu");
    expect(file.file.error).toContain("not UTF-8");
  });

  it.each([
    ["excel.csv", Buffer.from("Zoë;Zürich", "latin1"), "not UTF-8"],
    ["damaged.pdf", "%PDF-", "could not be read"],
    ["talk.mp3", "sound", "are not read"],
  ])("tells whoever reads %s by line why that is not all of it", async (name, body, cause) => {
    const { id: pageId } = await read(name, body);
    expect(await owner.api("GET /api/pages/{pageId}/lines", { pageId })).toMatchObject({
      complete: false,
      note: expect.stringContaining(cause),
    });
  });

  it.each(["a.ts", "a.rs", "a.py", "a.json", "a.yaml", "a.sh", "a.xml", "a.js", "Dockerfile"])(
    "takes %s for code",
    async (name) => {
      expect(await read(name, "x = 1")).toMatchObject({ text: "x = 1", file: { kind: "code" } });
    },
  );

  it("indexes the start of a very long text, and says so", async () => {
    const file = await read("long.log", "a line of the log €\n".repeat(LIMITS.indexing.textChars / 5));
    expect(file).toMatchObject({
      textComplete: false,
      metadata: { truncated: true },
      file: { state: "done" },
    });
    const { totalLines } = await owner.api("GET /api/pages/{pageId}/lines", { pageId: file.id });
    expect(totalLines).toBe(LIMITS.indexing.textChars / 20);
  });
});

describe("images", () => {
  const svg = (inside: string, size = 'width="2000" height="1000"') =>
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} viewBox="0 0 2 1">${inside}</svg>`;
  const halves = '<rect width="1" height="1" fill="red"/><rect x="1" width="1" height="1" fill="blue"/>';

  it("turns a photo upright, reads its EXIF, and leaves that out of its thumbnails", async () => {
    const photo = sharp(Buffer.from(svg(halves)))
      .withMetadata({ orientation: 6 })
      .withExifMerge({
        IFD0: { Make: "NIKON CORPORATION", Model: "NIKON D850" },
        IFD2: {
          DateTimeOriginal: "2019:07:01 20:30:00",
          OffsetTimeOriginal: "+02:00",
          FNumber: "28/10",
          ExposureTime: "1/250",
        },
        IFD3: {
          GPSLatitudeRef: "S",
          GPSLatitude: "33/1 30/1 0/1",
          GPSLongitudeRef: "E",
          GPSLongitude: "18/1 15/1 0/1",
        },
      });
    const { id, file, metadata } = await read("photo.jpg", await photo.jpeg().toBuffer());
    expect(file).toMatchObject({ width: 1000, height: 2000, date: "2019-07-01T18:30:00.000Z" });
    expect(metadata).toEqual({
      camera: "NIKON D850",
      exposure: "1/250 s, f/2.8",
      latitude: -33.5,
      longitude: 18.25,
    });
    const [tile, preview] = [await thumbnail(id), await thumbnail(id, "preview")];
    expect([tile.width, tile.height, preview.height, preview.exif]).toEqual([240, 480, 1568, undefined]);
    expect([tile.colourAt(10, 10), tile.colourAt(10, 470)]).toEqual(["100", "001"]);
  });

  it("gives a HEIC a JPEG, and keeps the original", async () => {
    const { id, metadata } = await read("IMG_1.HEIC", HEIC);
    expect(metadata.camera).toBe("Apple iPhone 15");
    const { format, colourAt } = await thumbnail(id, "preview");
    expect([format, colourAt(10, 10), colourAt(120, 10)]).toEqual(["jpeg", "100", "001"]);
    const original = await owner.api.fetch("GET /api/pages/{pageId}/file", { pageId: id });
    expect(Buffer.from(await original.arrayBuffer())).toEqual(HEIC);
  });

  it.each([
    ["grey.png", () => picture().greyscale().toColourspace("b-w").png()],
    ["deep.png", () => picture().toColourspace("rgb16").png()],
    ["print.jpg", () => picture().toColourspace("cmyk").jpeg()],
    ["a.webp", () => picture().webp()],
    ["a.gif", () => picture().gif()],
    ["a.tif", () => picture().tiff()],
    ["misnamed.jpg", () => picture().png()],
  ])("draws %s", async (name, make) => {
    expect(await thumbnail((await read(name, await make().toBuffer())).id)).toMatchObject({
      width: 320,
      height: 240,
    });
  });

  it("draws an SVG of any size on white, without the files that it names", async () => {
    const path = `${server.services.settings.dataDir}/outside.png`;
    await picture().png().toFile(path);
    const { id } = await read(
      "a.svg",
      svg(`<image width="2" height="1" href="file://${path}"/>`, 'width="90000" height="45000"'),
    );
    const { width, data } = await thumbnail(id);
    expect([width, data.every((value) => value > 250)]).toEqual([480, true]);
  });
});

describe("a file that cannot be read", () => {
  async function zipBomb() {
    const zip = await zipOf({ "word/document.xml": "x" });
    zip.writeUInt16LE(8, zip.lastIndexOf("PK\x01\x02") + 10);
    zip.writeUInt32LE(2 ** 31, zip.lastIndexOf("PK\x01\x02") + 24);
    return zip;
  }
  async function vast() {
    const jpeg = await picture().jpeg().toBuffer();
    jpeg.writeUInt32BE(0xea60ea60, jpeg.indexOf("ffc0", "hex") + 5);
    return jpeg;
  }
  const wrapped = Buffer.concat([
    Buffer.from("d0cf11e0a1b11ae1", "hex"),
    Buffer.from("EncryptedPackage", "utf16le"),
  ]);

  it.each<[string, () => string | Uint8Array | Promise<Uint8Array>, string]>([
    ["broken.pdf", () => "%PDF-1.4 and no more", "could not be read as a PDF"],
    ["locked.pdf", () => pdf(["Secret"], { trailer: PDF_PASSWORD }), "protected by a password"],
    ["locked.xlsx", () => wrapped, "protected by a password"],
    [
      "cut.docx",
      async () => (await docx(paragraph("Text"))).subarray(0, 200),
      "could not be read as a Word document",
    ],
    ["other.pptx", () => docx(""), "could not be read as a presentation"],
    ["bomb.docx", zipBomb, "unpacks to more than"],
    ["broken.png", () => "not an image", "could not be read as an image"],
    ["vast.jpg", vast, "million pixels"],
    ["deep.html", () => `${"<div>".repeat(2000)}bottom`, "nested more than"],
    ["binary.txt", () => Buffer.from([1, 0, 2]), "binary data"],
  ])("fails alone: %s", async (name, make, cause) => {
    const [bad, good] = await Promise.all([read(name, await make()), read(`${name}.md`, "Fine")]);
    expect(bad.file).toMatchObject({ state: "failed", error: expect.stringContaining(cause) });
    expect(good.text).toBe("Fine");
  });

  it.each([
    ["film.mp4", "bytes", "video"],
    ["empty.pdf", "", "pdf"],
    ["a.tar.gz", "bytes", "archive"],
  ])("is no failure where there is nothing to read: %s", async (name, body, kind) => {
    expect(await read(name, body)).toMatchObject({
      text: "",
      file: { kind, state: "done", hasThumbnail: false },
    });
  });
});
