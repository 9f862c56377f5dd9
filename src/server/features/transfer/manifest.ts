import { text } from "node:stream/consumers";
import { z } from "zod";
import { LIMITS } from "../../../shared/limits.ts";
import { MANIFEST } from "../../../shared/transfer.ts";
import { Refusal } from "../../platform/errors.ts";
import { checkBytes } from "../../platform/limited.ts";
import { Title } from "../fields.ts";
import { parseInput } from "../operation.ts";
import type { Entry } from "./archive.ts";

/** What a file's name and bytes cannot say of its page. Pages are listed in the tree's order. */
const Listing = z.object({
  path: z.string(),
  /** Absent when the name gives it. */
  title: Title.optional(),
  /** Absent for a DOCUMENT or a FOLDER. */
  type: z.string().optional(),
  mediaType: z
    .string()
    .regex(/^[a-z0-9.+_-]+\/[a-z0-9.+_-]+$/)
    .optional(),
  /** A folder with no file anywhere in it, which git and browsers' folder pickers drop. */
  empty: z.boolean().optional(),
  /** Destinations that were plain text in the workspace, and stay so even if a file has that name. */
  literalLinks: z.array(z.string()).optional(),
  /** Destinations that stand for a FILE's page rather than for its bytes. */
  pageLinks: z.array(z.string()).optional(),
  /** The page type's own; see page-data.ts. */
  data: z.unknown().optional(),
});
export type Listing = z.infer<typeof Listing>;

const Manifest = z.object({
  version: z.literal(1, "this Coterie reads only version 1"),
  pages: z.array(Listing).max(LIMITS.importEntries),
});

/** One page a line, so that it reads and merges well under version control. */
export const writeManifest = (pages: Listing[]): string =>
  `{"version": 1, "pages": [\n${pages.map((page) => JSON.stringify(page)).join(",\n")}\n]}\n`;

export const isManifest = ({ path, kind }: Entry): boolean =>
  kind === "file" && `/${path}`.endsWith(`/${MANIFEST}`);

/** The listings of every manifest in an archive, by their paths in it, in order. */
export async function readManifests(entries: Entry[]): Promise<Map<string, Listing>> {
  const listings = new Map<string, Listing>();
  let bytes = 0;
  for (const { path, size, read } of entries.filter(isManifest)) {
    bytes += size;
    checkBytes(bytes, LIMITS.messageBytes, MANIFEST);
    const json = await text(read());
    try {
      for (const page of parseInput(Manifest, JSON.parse(json)).pages)
        listings.set(path.slice(0, -MANIFEST.length) + page.path.normalize("NFC"), page);
    } catch (error) {
      const cause = error instanceof Error ? error.message : error;
      throw new Refusal(
        "invalid",
        `${path} cannot be read (${cause}). Mend it, or delete it to import without it.`,
      );
    }
  }
  return listings;
}
