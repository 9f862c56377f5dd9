import type { Text } from "@codemirror/state";
import type { Canvas } from "./canvas.ts";

const SEARCHED_CHARS = 20_000;

/** Where the YAML at the top of a document ends; 0 when it has none. */
export function frontMatterEnd(doc: Text): number {
  if (!doc.line(1).text.startsWith("---")) return 0;
  const head = doc.sliceString(0, SEARCHED_CHARS);
  return (
    /^--- *\n(?:#.*\n)*[^\s:#][^\n:]*:.*\n(?:.*\n)*?(?:---|\.\.\.) *(?=\n|$)/.exec(head)?.[0].length ?? 0
  );
}

export function drawFrontMatter(canvas: Canvas, end: number): void {
  const span = { from: 0, to: end };
  canvas.styleLines(span, "md-front-matter", { spellcheck: "false" });
  const fence = canvas.touched(span) ? "md-fence" : "md-fence md-unseen";
  canvas.styleLines({ from: 0, to: 0 }, fence);
  canvas.styleLines({ from: end, to: end }, `${fence} md-front-matter-end`);
}
