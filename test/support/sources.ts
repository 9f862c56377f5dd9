import { expect } from "vitest";
import type { Input } from "../../src/shared/client.ts";
import { type Caller, newDrive } from "./people.ts";

type Attach = Input<"POST /api/buckets/{bucketId}/sources">;

/** Attaches a source to a new drive, and waits for its first scan. */
export async function attached(admin: Caller, location: Attach["location"], keys?: Attach["keys"]) {
  const bucketId = await newDrive(admin);
  const { id: sourceId } = await admin.api("POST /api/buckets/{bucketId}/sources", {
    bucketId,
    location,
    keys,
  });
  const status = async () => (await admin.api("GET /api/buckets/{bucketId}/sources", { bucketId })).items[0];
  async function scanned() {
    await expect.poll(async () => (await status()).state, { timeout: 25_000 }).toMatch(/done|failed/);
    return status();
  }
  /** Every page's id by its path. A folder's ends in a slash. */
  async function tree(parentId?: string, above = ""): Promise<Record<string, string>> {
    const ids: Record<string, string> = {};
    const { items } = await admin.api("GET /api/drives/{driveId}/pages", {
      driveId: bucketId,
      parentId,
      limit: 1000,
    });
    for (const { id, title, type } of items) {
      const path = above + title + (type === "FOLDER" ? "/" : "");
      Object.assign(ids, { [path]: id }, type === "FOLDER" && (await tree(id, path)));
    }
    return ids;
  }
  await scanned();
  return {
    bucketId,
    sourceId,
    status,
    tree,
    paths: async () => Object.keys(await tree()).sort(),
    rescan: () => admin.api("POST /api/sources/{sourceId}/scan", { sourceId }).then(scanned),
    read: async (pageId: string, headers = {}) =>
      (await admin.api.fetch("GET /api/pages/{pageId}/file", { pageId }, { headers })).text(),
  };
}
