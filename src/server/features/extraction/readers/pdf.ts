import { createRequire } from "node:module";
import { dirname } from "node:path";
import { createCanvas } from "@napi-rs/canvas";
// The build that runs on Node 20.
import { getDocument, PDFDateString, type PDFDocumentProxy } from "pdfjs-dist/legacy/build/pdf.mjs";
import { LIMITS } from "../../../../shared/limits.ts";
import { Refusal } from "../../../platform/errors.ts";
import { ENCRYPTED, type Extract } from "../formats.ts";
import { thumbnailsOf } from "./image.ts";

type Info = Partial<Record<"Title" | "Author" | "Subject" | "Keywords" | "CreationDate" | "ModDate", string>>;

/** Enough to recognise the page: a browser shows the PDF itself. */
const PAGE_PIXELS = 800;

const HOME = dirname(createRequire(import.meta.url).resolve("pdfjs-dist/package.json"));
const OPTIONS = {
  // Without these maps, much Chinese and Japanese reads as nothing.
  cMapUrl: `${HOME}/cmaps/`,
  standardFontDataUrl: `${HOME}/standard_fonts/`,
  wasmUrl: `${HOME}/wasm/`,
  isEvalSupported: false,
  maxImageSize: LIMITS.indexing.pixels,
  verbosity: 0,
};

async function firstPage(pdf: PDFDocumentProxy): Promise<Extract["thumbnails"]> {
  const page = await pdf.getPage(1);
  const { width, height } = page.getViewport({ scale: 1 });
  const viewport = page.getViewport({ scale: PAGE_PIXELS / Math.max(width, height) });
  const canvas = createCanvas(Math.round(viewport.width), Math.round(viewport.height));
  await page.render({ canvas: canvas as unknown as HTMLCanvasElement, viewport }).promise;
  return thumbnailsOf(await canvas.encode("jpeg", 80));
}

async function pageText(pdf: PDFDocumentProxy, number: number): Promise<string> {
  const page = await pdf.getPage(number);
  const { items } = await page.getTextContent();
  page.cleanup();
  return items.map((item) => ("str" in item ? item.str + (item.hasEOL ? "\n" : "") : "")).join("");
}

async function textOf(pdf: PDFDocumentProxy): Promise<Pick<Extract, "text" | "error">> {
  let text = "";
  let error: string | undefined;
  for (let number = 1; number <= pdf.numPages && text.length <= LIMITS.indexing.textChars; number++) {
    try {
      text += `${await pageText(pdf, number)}\n\n`;
    } catch {
      error ??= `Page ${number} is damaged, so some of its text cannot be searched.`;
    }
  }
  return { text: text.trim(), error };
}

export async function readPdf(bytes: Buffer): Promise<Extract> {
  const task = getDocument({ ...OPTIONS, data: new Uint8Array(bytes) });
  try {
    const pdf = await task.promise;
    const info = (await pdf.getMetadata()).info as Info;
    return {
      ...(await textOf(pdf)),
      date: PDFDateString.toDateObject(info.CreationDate ?? info.ModDate ?? "")?.getTime(),
      metadata: {
        title: info.Title,
        author: info.Author,
        subject: info.Subject,
        keywords: info.Keywords,
        pages: pdf.numPages,
      },
      // A page that cannot be drawn can still be searched.
      thumbnails: await firstPage(pdf).catch(() => undefined),
    };
  } catch (error) {
    throw error instanceof Error && error.name === "PasswordException"
      ? new Refusal("invalid", ENCRYPTED)
      : error;
  } finally {
    await task.destroy();
  }
}
