import picomatch from "picomatch";
import { LIMITS } from "../../../shared/limits.ts";
import { inBatches } from "../../platform/database.ts";
import { Refusal } from "../../platform/errors.ts";
import { locate } from "../pages/queries.ts";
import { literalNeedle } from "./needles.ts";
import { candidates, type Found, type Needle, type Reach, type Store } from "./store.ts";
import { timed } from "./timed.ts";
import { titleKey } from "./words.ts";

/** The longest plain text in the glob's last part, which any matching page has in its title. */
function titleNeedle(glob: string): Needle | undefined {
  const runs = (glob.split(/[/}\]\\]/).at(-1) ?? "").split(/[*?[{]/);
  return literalNeedle(runs.reduce((longest, run) => (run.length > longest.length ? run : longest)));
}

function compile(glob: string): RegExp {
  const anchored = glob.includes("/") ? glob.replace(/^\.?\//, "") : `**/${glob}`;
  // Titles are full of characters that picomatch would otherwise read as a regex's.
  const escaped = anchored.replace(/\\.|[()|"+]/g, (text) => (text.length > 1 ? text : `\\${text}`));
  try {
    return picomatch.makeRe(escaped, {
      dot: true,
      nonegate: true,
      noextglob: true,
      posix: true,
      windows: false,
      debug: true,
    });
  } catch {
    throw new Refusal("invalid", "That is not a valid glob. Use *, **, ?, [abc] and {one,two}.");
  }
}

/** Pages whose path, as the caller sees it, matches. A glob without a slash matches titles at any depth. */
export async function searchGlob(store: Store, pattern: string, reach: Reach): Promise<Found> {
  const deadline = performance.now() + LIMITS.search.patternMs;
  const glob = titleKey(pattern).replace(/(?<=.)\/$/, "");
  const regex = compile(glob === "/" ? "/*" : glob);
  const needle = titleNeedle(glob);
  const pages = await candidates(store.db, reach, needle ? store.mayHold("key", needle, false) : undefined)
    .orderBy("searchPages.num", "desc")
    .execute();
  const found: (Found["hits"][number] & { path: string })[] = [];
  let cut: Found["cut"];
  for (const batch of inBatches(pages, 2000)) {
    const located = await locate({ db: store.db, actor: reach.actor }, batch);
    const matches = timed(deadline - performance.now(), () =>
      located.filter(({ path }) => regex.test(titleKey(path.slice(1)))),
    );
    found.push(...(matches ?? []).map((page) => ({ ...page, snippet: [] })));
    cut = matches ? (found.length > reach.limit ? "limit" : undefined) : "time";
    if (cut) break;
  }
  return { hits: found.sort((a, b) => a.path.localeCompare(b.path)).slice(0, reach.limit), cut };
}
