import type { Input } from "../../src/shared/client.ts";
import type { Caller } from "./people.ts";

/** The audit log's sentences as an admin reads them, oldest first. */
export const audited = async (admin: Caller, filters: Input<"GET /api/audit">) =>
  (await admin.api("GET /api/audit", { ...filters, order: "oldest" })).items.map(({ summary }) => summary);
