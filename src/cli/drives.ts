import { withServer } from "./connection.ts";
import { print } from "./terminal.ts";

export async function listDrives({ json }: { json?: boolean }): Promise<void> {
  const drives = await withServer((api) => api("GET /api/drives"));
  const rows = drives.items.map(({ id, role, name }) => [id, role ?? "some pages", name]);
  const lines = [["ID", "ROLE", "NAME"], ...rows].map(
    ([id = "", role = "", name]) => `${id.padEnd(22)}${role.padEnd(12)}${name}`,
  );
  print(json, drives, lines);
}
