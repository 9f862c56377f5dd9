import { LIMITS } from "../../limits.ts";
import { quote } from "./problems.ts";

export const HTML_SUFFIX = /\.html?$/i;

/** An html component's `src` as a plain path below the study's folder. Throws if it is none. */
export function htmlPath(src: string): string {
  const outside = new Error(`${quote(src)} must be a file inside the study's folder.`);
  if (/^([/\\]|[a-z][a-z\d+.-]*:)/i.test(src)) throw outside;
  const names: string[] = [];
  for (const name of src.split(/[/\\]/)) {
    if (name === "..") {
      if (names.pop() === undefined) throw outside;
    } else if (name && name !== ".") names.push(name);
  }
  const path = names.join("/").normalize("NFC");
  if (!HTML_SUFFIX.test(path)) throw new Error(`${quote(src)} must be an .html file.`);
  return path;
}

export function checkHtmlSize(path: string, bytes: number): void {
  if (bytes > LIMITS.studyFile.htmlBytes)
    throw new Error(`${quote(path)} is over an HTML file's limit of 1 MiB.`);
}

export const notAttached = (path: string): Error =>
  new Error(`There is no file called ${quote(path)} under this study's page. Import it there, or use html.`);

/** For lint that knows only which files there are. */
export const amongFiles =
  (paths: string[]) =>
  (path: string): string => {
    if (!paths.includes(path)) throw notAttached(path);
    return "";
  };
