import { describe, expect, test } from "vitest";
import { indexed, upload } from "../../../../test/support/indexing.ts";
import { type Caller, invite, newDocument, newDrive, textOf } from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";
import { LIMITS } from "../../../shared/limits.ts";

const { owner } = await testServer();
const member = await invite(owner, "Member");

async function drive() {
  const driveId = await newDrive(owner);
  await owner.api("PUT /api/drives/{driveId}/members/{userId}", {
    driveId,
    userId: member.id,
    role: "editor",
  });
  return {
    driveId,
    add: async (title: string, parentId?: string) =>
      (await newDocument(owner, driveId, title, { title, parentId })).id,
    titles: async (parentId?: string, who: Caller = owner) =>
      (await who.api("GET /api/drives/{driveId}/pages", { driveId, parentId })).items.map(
        (page) => page.title,
      ),
  };
}
const move = (pageId: string, parentId: string | null, beforeId?: string) =>
  owner.api("PATCH /api/pages/{pageId}", { pageId, parentId, beforeId });
const trash = (pageId: string, who: Caller = owner) => who.api("DELETE /api/pages/{pageId}", { pageId });
const restore = (pageId: string) => owner.api("POST /api/pages/{pageId}/restore", { pageId });
const restrict = (pageId: string, grants: { userId: string; role: "viewer" | "editor" }[] = []) =>
  owner.api("PUT /api/pages/{pageId}/access", { pageId, restricted: true, grants });
const hidden = (pageId: string, who: Caller = member) =>
  expect(textOf(who, pageId)).rejects.toMatchObject({ status: 404 });

describe("moving", () => {
  test("orders siblings, and lists them a page at a time", async () => {
    const { driveId, add, titles } = await drive();
    const [a, , c] = [await add("a"), await add("b"), await add("c")];
    await move(c, null, a);
    await move(a, null);
    expect(await titles()).toEqual(["c", "b", "a"]);
    const first = await owner.api("GET /api/drives/{driveId}/pages", { driveId, limit: 2 });
    const rest = await owner.api("GET /api/drives/{driveId}/pages", {
      driveId,
      cursor: first.nextCursor ?? "",
    });
    expect([first.items.length, rest.items[0]?.title, rest.nextCursor]).toEqual([2, "a", null]);
  });

  test("two moves at once cannot make a cycle", async () => {
    const { add, titles } = await drive();
    const [a, b] = [await add("a"), await add("b")];
    const results = await Promise.allSettled([move(a, b), move(b, a)]);
    expect(results.map((result) => result.status).sort()).toEqual(["fulfilled", "rejected"]);
    expect(await titles()).toHaveLength(1);
  });

  test("takes the subtree to another drive, with its restrictions", async () => {
    const [from, to] = [await drive(), await drive()];
    const top = await from.add("top");
    const [open, closed] = [await from.add("open", top), await from.add("closed", top)];
    await restrict(closed);
    await owner.api("PATCH /api/pages/{pageId}", { pageId: top, driveId: to.driveId });
    await owner.api("DELETE /api/drives/{driveId}", { driveId: from.driveId });
    expect(await member.api("GET /api/pages/{pageId}", { pageId: open })).toMatchObject({
      driveId: to.driveId,
      path: "/top/open",
    });
    expect(await textOf(owner, closed)).toBe("closed");
    await hidden(closed);
  });

  test("nesting has a limit, for new pages and moved ones", async () => {
    const { add } = await drive();
    let deepest: string | undefined;
    for (let depth = 1; depth < LIMITS.treeDepth; depth++) deepest = await add("level", deepest);
    await expect(add("too deep", await add("last", deepest))).rejects.toMatchObject({ status: 413 });
    const tall = await add("tall");
    await add("child", tall);
    await expect(move(tall, deepest ?? null)).rejects.toMatchObject({ status: 413 });
  });
});

describe("the trash", () => {
  test("takes a subtree, and gives back only what went together", async () => {
    const { driveId, add, titles } = await drive();
    const top = await add("top");
    const [earlier, child] = [await add("earlier", top), await add("child", top)];
    await trash(earlier);
    await trash(top);
    await hidden(child, owner);
    expect((await owner.api("GET /api/pages/{pageId}", { pageId: child, trashed: true })).content).toBe(
      "child",
    );
    const first = await owner.api("GET /api/drives/{driveId}/trash", { driveId, limit: 1 });
    const rest = await owner.api("GET /api/drives/{driveId}/trash", {
      driveId,
      cursor: first.nextCursor ?? "",
    });
    expect([...first.items, ...rest.items].map((page) => page.title).sort()).toEqual(["earlier", "top"]);
    await restore(top);
    expect(await titles(top)).toEqual(["child"]);
  });

  test("a page whose parent is trashed comes back above it, unless that would widen its access", async () => {
    const { add } = await drive();
    const [open, closed] = [await add("open"), await add("closed")];
    const [child, secret] = [await add("child", open), await add("secret", closed)];
    await restrict(closed);
    for (const pageId of [child, secret, open, closed]) await trash(pageId);
    expect(await restore(child)).toMatchObject({ parentId: null, path: "/child" });
    await expect(restore(secret)).rejects.toMatchObject({ status: 409 });
  });

  test("only a trashed page can be deleted for good", async () => {
    const { add } = await drive();
    const pageId = await add("top");
    const child = await add("child", pageId);
    await expect(owner.api("DELETE /api/trash/{pageId}", { pageId })).rejects.toMatchObject({ status: 409 });
    await trash(pageId);
    await owner.api("DELETE /api/trash/{pageId}", { pageId });
    await expect(restore(child)).rejects.toMatchObject({ status: 404 });
  });
});

describe("restricted pages", () => {
  test("are hidden with their subtree, from lists, counts and limits too, until the restriction is lifted", async () => {
    const { driveId, add, titles } = await drive();
    const [first, top] = [await add("first"), await add("top")];
    const closed = await add("closed", top);
    const inside = await add("inside", closed);
    await restrict(first);
    await restrict(closed);
    await hidden(inside);
    expect(await member.api("GET /api/drives/{driveId}/pages", { driveId, limit: 1 })).toMatchObject({
      items: [{ title: "top", hasChildren: false }],
      nextCursor: null,
    });
    await expect(trash(top, member)).rejects.toMatchObject({ status: 403 });
    await owner.api("PUT /api/pages/{pageId}/access", { pageId: closed, restricted: false });
    expect(await titles(closed, member)).toEqual(["inside"]);
  });

  test("a page takes on the access of where it is moved", async () => {
    const { add } = await drive();
    const [closed, page] = [await add("closed"), await add("page")];
    const child = await add("child", page);
    await restrict(closed);
    await move(page, closed);
    await hidden(child);
    await move(page, null);
    expect(await textOf(member, child)).toBe("child");
  });

  test("someone granted only a nested page finds it at the top, and learns nothing of what is above", async () => {
    const { driveId, add, titles } = await drive();
    const guest = await invite(owner, "Guest");
    const shared = await add("shared", await add("Secret plans"));
    const pageId = await add("page", shared);
    await restrict(shared, [{ userId: guest.id, role: "viewer" }]);
    expect(await titles(undefined, guest)).toEqual(["shared"]);
    expect(await guest.api("GET /api/pages/{pageId}", { pageId })).toMatchObject({
      path: "/shared/page",
      ancestors: [{ id: shared }],
      can: { edit: false },
    });
    expect((await guest.api("GET /api/pages/{pageId}", { pageId: shared })).parentId).toBeNull();
    await owner.api("DELETE /api/drives/{driveId}/members/{userId}", { driveId, userId: guest.id });
    await hidden(pageId, guest);
  });

  test("a workspace admin does not see into a member's drives, and Your Pages cannot be shared", async () => {
    await hidden((await newDocument(member, await newDrive(member))).id, owner);
    const driveId = (await member.api("GET /api/drives")).items.find(({ personal }) => personal)?.id ?? "";
    await expect(
      member.api("PATCH /api/drives/{driveId}", { driveId, everyoneRole: "viewer" }),
    ).rejects.toMatchObject({ status: 403 });
  });
});

test("a crowd of files is counted rather than listed, and only for those who can open it", async () => {
  const { driveId, add } = await drive();
  await upload(owner, driveId, "a.txt", "a");
  await add("Notes");
  await upload(owner, driveId, "b.txt", "b");
  await restrict(await upload(owner, driveId, "c.txt", "c"));
  const list = (who: Caller) => who.api("GET /api/drives/{driveId}/pages", { driveId, maxFiles: 2 });
  expect(await list(owner)).toMatchObject({ items: [{ title: "Notes" }], filesLeftOut: 3 });
  const few = await list(member);
  expect(few.items.map(({ title }) => title)).toEqual(["a.txt", "Notes", "b.txt"]);
  expect(few).not.toHaveProperty("filesLeftOut");
});

test("the event stream tells of a file's new tags only to those who can open it", async () => {
  const { driveId } = await drive();
  const watcher = await invite(owner, "Watcher", { driveId, role: "viewer" });
  const outsider = await invite(owner, "Outsider");
  const { id } = await indexed(owner, driveId, "a.txt", "a");
  const streams = [await watcher.api.fetch("GET /api/events"), await outsider.api.fetch("GET /api/events")];
  await owner.api("PATCH /api/files", { fileIds: [id], addTags: ["new"] });
  for (const person of [watcher, outsider]) await person.api("POST /api/auth/sign-out");
  expect(await streams[0]?.text()).toContain(`event: files\ndata: {"driveId":"${driveId}"}`);
  expect(await streams[1]?.text()).not.toContain("event: files");
});

test("the event stream tells only of what the caller can open, and ends with their session", async () => {
  const [shared, other] = [await drive(), await drive()];
  const watcher = await invite(owner, "Watcher", { driveId: shared.driveId, role: "viewer" });
  const closed = await shared.add("closed");
  await restrict(closed);
  const stream = await watcher.api.fetch("GET /api/events");
  await other.add("elsewhere");
  await shared.add("inside", closed);
  await shared.add("visible");
  await watcher.api("POST /api/auth/sign-out");
  expect((await stream.text()).match(/^(event|data): .*/gm)).toEqual([
    "event: tree",
    `data: {"driveId":"${shared.driveId}"}`,
  ]);
});
