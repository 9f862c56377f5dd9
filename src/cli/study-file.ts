import { readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join, parse, relative, sep } from "node:path";
import { LIMITS } from "../shared/limits.ts";
import { type Compiled, compileStudy } from "../shared/studies/compile.ts";
import { decodeFile } from "../shared/studies/format/decode.ts";
import { checkHtmlSize } from "../shared/studies/format/html-files.ts";
import { problemLine, quote } from "../shared/studies/format/problems.ts";
import { counted } from "../shared/transfer.ts";
import { print, printable } from "./terminal.ts";

interface Options {
  json?: boolean;
}

export interface StudyFile extends Compiled {
  source: string;
  /** The HTML that it uses, by path below its folder. */
  files: Record<string, string>;
}

const WIDEST_CHAR_BYTES = 3;

function sizeOf(path: string, name: string): number {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new Error(`There is no file ${name}.`);
  return stats.size;
}

function readHtml(folder: string, path: string): string {
  checkHtmlSize(path, sizeOf(join(folder, path), quote(path)));
  const real = realpathSync(join(folder, path));
  const below = relative(realpathSync(folder), real);
  if (below.startsWith(`..${sep}`) || isAbsolute(below))
    throw new Error(`${quote(path)} is a link to a file outside the study's folder.`);
  return decodeFile(readFileSync(real), quote(path));
}

/** Compiles a study from disk. With `json` its problems are left to the caller; otherwise they are printed. */
export function readStudy(file: string, { json }: Options): StudyFile {
  if (sizeOf(file, file) > LIMITS.studyFile.chars * WIDEST_CHAR_BYTES)
    throw new Error(`${file} is too large for a study.`);
  const source = decodeFile(readFileSync(file), file);
  const files: Record<string, string> = {};
  const { study, problems } = compileStudy(source, {
    readHtml: (path) => (files[path] ??= readHtml(dirname(file), path)),
  });
  if (!json) for (const problem of problems) console.error(printable(`${file}:${problemLine(problem)}`));
  return { source, files, study, problems };
}

/** Prints the verdict, and fails the command if there is an error. */
export function conclude(file: string, { study, problems }: Compiled, { json }: Options): void {
  const errors = problems.filter(({ severity }) => severity === "error").length;
  const warnings = counted(problems.length - errors, "warning");
  const verdict = study ? `is valid, with ${warnings}` : `has ${counted(errors, "error")} and ${warnings}`;
  print(json, { file, valid: study !== undefined, problems }, [`${file} ${verdict}.`]);
  if (!study) process.exitCode = 1;
}

export function lint(file: string, options: Options): void {
  conclude(file, readStudy(file, options), options);
}

export function compile(file: string, options: Options): void {
  const { dir, name, ext } = parse(file);
  // JSON is YAML too, and must not be written over.
  const out = join(dir, `${name}${ext.toLowerCase() === ".json" ? ".compiled" : ""}.json`);
  const { study, problems } = readStudy(file, options);
  if (study) {
    writeFileSync(out, `${JSON.stringify(study, null, 2)}\n`);
    print(options.json, { file, valid: true, problems, out }, [`Wrote ${out}.`]);
  } else conclude(file, { problems }, options);
}
