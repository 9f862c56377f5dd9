// Small files of each format, written from their specifications.

import { zipOf } from "./transfer.ts";

const HELVETICA = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>";
/** A font that is not embedded, whose text can be read only through one of Adobe's character maps. */
export const JAPANESE_FONT = `<</Type/Font/Subtype/Type0/BaseFont/HeiseiMin-W3/Encoding/90ms-RKSJ-H/DescendantFonts[
<</Type/Font/Subtype/CIDFontType0/BaseFont/HeiseiMin-W3/CIDSystemInfo<</Registry(Adobe)/Ordering(Japan1)/Supplement 2>>
/FontDescriptor<</Type/FontDescriptor/FontName/HeiseiMin-W3/Flags 6/FontBBox[0 0 1000 1000]/ItalicAngle 0/Ascent 800/Descent -200/StemV 60>>>>]>>`;
/** For a trailer: no password that is tried matches these hashes. */
export const PDF_PASSWORD = `/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<${"ab".repeat(32)}>/U<${"cd".repeat(32)}>>>/ID[<00><00>]`;

/** Each page is a text in Latin-1, with a line for each of its lines. */
export function pdf(pages: string[], { info = "", trailer = "", font = HELVETICA } = {}) {
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, index) => `${5 + 2 * index} 0 R`).join(" ")}]>>`,
    font,
    `<<${info}>>`,
    ...pages.flatMap((text, index) => {
      const lines = text.split("\n").map((line) => `<${Buffer.from(line, "latin1").toString("hex")}> '`);
      const content = `BT /F 11 Tf 14 TL 50 760 Td ${lines.join(" ")} ET`;
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>/Contents ${6 + 2 * index} 0 R>>`,
        `<</Length ${content.length}>>\nstream\n${content}\nendstream`,
      ];
    }),
  ];
  let file = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const end = `trailer\n<</Size ${objects.length + 1}/Root 1 0 R/Info 4 0 R${trailer}>>\nstartxref\n${file.length}\n%%EOF\n`;
  return Buffer.from(file + table + end, "latin1");
}

const SCHEMAS = "http://schemas.openxmlformats.org";
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`;
const relations = (targets: [type: string, target: string][]) =>
  `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${targets
    .map(
      ([type, target], index) =>
        `<Relationship Id="rId${index + 1}" Type="${RELATIONS}/${type}" Target="${target}"/>`,
    )
    .join("")}</Relationships>`;
const CORE = {
  "docProps/core.xml": `<cp:coreProperties><dc:creator>Finance &amp; Legal</dc:creator><dcterms:modified>2021-03-04T05:06:07Z</dcterms:modified></cp:coreProperties>`,
};

export const paragraph = (...runs: string[]) =>
  `<w:p>${runs.map((run) => `<w:r><w:t xml:space="preserve">${run}</w:t></w:r>`).join("")}</w:p>`;

export function docx(body: string, footer = "") {
  const w = `xmlns:w="${SCHEMAS}/wordprocessingml/2006/main"`;
  return zipOf({
    ...CORE,
    "word/document.xml": `<w:document ${w}><w:body>${body}</w:body></w:document>`,
    "word/footer1.xml": `<w:ftr ${w}>${footer}</w:ftr>`,
  });
}

/** A date is stored as a spreadsheet stores it: a number of days, with a style. A sheet without rows is a chart. */
export function xlsx(sheets: Record<string, (string | number | Date)[][]>) {
  const strings: string[] = [];
  const cell = (value: string | number | Date, place: string) => {
    if (value instanceof Date) return `<c r="${place}" s="1"><v>${+value / 86_400_000 + 25_569}</v></c>`;
    if (typeof value === "number") return `<c r="${place}"><v>${value}</v></c>`;
    return `<c r="${place}" t="s"><v>${strings.push(value) - 1}</v></c>`;
  };
  const main = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;
  const parts = Object.values(sheets).map((rows, index) => {
    const xml = rows.map(
      (row, y) =>
        `<row r="${y + 1}">${row.map((value, x) => cell(value, `${"ABCDEFGH"[x]}${y + 1}`)).join("")}</row>`,
    );
    return [
      `xl/worksheets/sheet${index + 1}.xml`,
      `<worksheet ${main}><sheetData>${xml.join("")}</sheetData></worksheet>`,
    ] as const;
  });
  const listed = Object.keys(sheets).map(
    (name, index) => `<sheet name="${name}" sheetId="${index + 1}" r:id="rId${index + 1}"/>`,
  );
  return zipOf({
    ...CORE,
    ...Object.fromEntries(parts),
    "xl/workbook.xml": `<workbook ${main} xmlns:r="${RELATIONS}"><sheets>${listed.join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": relations([
      ...parts.map(([name, xml]): [string, string] => [
        xml.includes("<row") ? "worksheet" : "chartsheet",
        name.slice(3),
      ]),
      ["sharedStrings", "sharedStrings.xml"],
      ["styles", "styles.xml"],
    ]),
    "xl/sharedStrings.xml": `<sst ${main}>${strings.map((text) => `<si><t>${text}</t></si>`).join("")}</sst>`,
    "xl/styles.xml": `<styleSheet ${main}><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>`,
  });
}

/** The parts are numbered against the order of the slides, as after someone has moved them. */
export function pptx(slides: { text: string; notes?: string }[]) {
  const body = (text: string) =>
    `<p:sld><a:p><a:r><a:t>${text}</a:t></a:r></a:p><a:p><a:fld type="slidenum"><a:t>99</a:t></a:fld></a:p></p:sld>`;
  const nameOf = (index: number) => `slide${slides.length - index}.xml`;
  return zipOf({
    ...CORE,
    "ppt/presentation.xml": `<p:presentation>${slides.map((_, index) => `<p:sldId r:id="rId${index + 1}"/>`).join("")}</p:presentation>`,
    "ppt/_rels/presentation.xml.rels": relations(
      slides.map((_, index) => ["slide", `slides/${nameOf(index)}`]),
    ),
    ...Object.fromEntries(
      slides.flatMap(({ text, notes = "" }, index) => [
        [`ppt/slides/${nameOf(index)}`, body(text)],
        [
          `ppt/slides/_rels/${nameOf(index)}.rels`,
          relations([["notesSlide", `../notesSlides/${nameOf(index)}`]]),
        ],
        [`ppt/notesSlides/${nameOf(index)}`, body(notes)],
      ]),
    ),
  });
}

/** 128 by 64 pixels, red then blue, with an iPhone's name in its EXIF. Written out, since sharp cannot encode HEVC. */
export const HEIC = Buffer.from(
  `AAAAHGZ0eXBoZWljAAAAAG1pZjFoZWljbWlhZgAAAYBtZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAAAAAAAAAAAA5w
aXRtAAAAAAABAAAANGlsb2MAAAAAREAAAgABAAAAAAGkAAEAAAAAAAAAMQACAAAAAAHVAAEAAAAAAAAA4AAAADhpaW5mAAAAAAACAAAA
FWluZmUCAAAAAAEAAGh2YzEAAAAAFWluZmUCAAABAAIAAEV4aWYAAAAAv2lwcnAAAAChaXBjbwAAAHVodmNDAQNwAAAAAAAAAAAAHvAA
/P34+AAADwMgAAEAGEABDAH//wNwAAADAJAAAAMAAAMAHroCQCEAAQAoQgEBA3AAAAMAkAAAAwAAAwAeoBAgQWW6kkprmwIAAAMAAgAA
AwACECIAAQAHRAHBcrAiQAAAABRpc3BlAAAAAAAAAIAAAABAAAAAEHBpeGkAAAAAAwgICAAAABZpcG1hAAAAAAAAAAEAAQOBAoMAAAAa
aXJlZgAAAAAAAAAOY2RzYwACAAEAAQAAARltZGF0AAAALSgBrwtg+sbB1//6Djv44xB4r3tODCymv4Q18+fmGAbMPvjAvCTj50KbtIqV
TAAAAABJSSoACAAAAAgADwECAAYAAACIAAAAEAECAAoAAAB+AAAAEgEDAAEAAAABAAAAGgEFAAEAAABuAAAAGwEFAAEAAAB2AAAAKAED
AAEAAAACAAAAEwIDAAEAAAABAAAAaYcEAAEAAACOAAAAAAAAAEgAAAABAAAASAAAAAEAAABpUGhvbmUgMTUAQXBwbGUABgAAkAcABAAA
ADAyMTABkQcABAAAAAECAwAAoAcABAAAADAxMDABoAMAAQAAAP//AAACoAQAAQAAAIAAAAADoAQAAQAAAEAAAAAAAAAA`,
  "base64",
);
