import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { applyEvent } from "../../src/shared/turns.ts";
import { suiteNeeding } from "../needs.ts";
import { ask, listen, newAgent, send, turnsOf, watch } from "../support/chat.ts";
import { CLUSTER, NO_CLUSTER, twoNodes, via } from "../support/cluster.ts";
import { call, gate, scriptedModel } from "../support/model.ts";
import { caller, invite, newDocument, newDrive, textOf } from "../support/people.ts";
import { exported, participate, publishStudy } from "../support/study.ts";
import { openDocument, rawSocket } from "../support/sync.ts";
import { at, creation } from "../support/uploads.ts";

const model = await scriptedModel();
const LONG = "One two three four five six seven eight nine ten eleven twelve.";

suiteNeeding(CLUSTER, NO_CLUSTER, "two nodes", () => {
  let cluster: Awaited<ReturnType<typeof twoNodes>>;
  let onA: typeof cluster.owner;
  let onB: typeof cluster.owner;
  let driveId: string;
  const readiness = async (url: string) => (await fetch(`${url}/readyz`)).json();
  beforeAll(async () => {
    cluster = await twoNodes({ ...model.env, COTERIE_LOG_LEVEL: "error" });
    [onA, onB] = [cluster.owner, via(cluster.b, cluster.owner)];
    driveId = await newDrive(onA);
  }, 180_000);
  afterAll(() => cluster.remove());

  describe.each(["up", "down"])("with the bus %s", (bus) => {
    beforeAll(async () => {
      if (bus === "down") cluster.bus.cut();
      return () => cluster.bus.restore();
    });

    test("each is ready, and knows of the other", async () => {
      for (const { url } of [onA, onB])
        await expect.poll(() => readiness(url)).toEqual({ status: "ready", database: "up", bus, nodes: 2 });
    });

    test("typing converges through compactions, under its own authors", async () => {
      const { pageId } = await newDocument(onA, driveId, "Start.");
      const member = via(cluster.b, await invite(onA, "Member", { driveId, role: "editor" }));
      const [here, there] = [await openDocument(onA, pageId), await openDocument(member, pageId)];
      for (let round = 0; round < 40; round++) {
        here.text.insert(0, "a".repeat(3000));
        there.text.insert(there.text.length, "b".repeat(3000));
        await new Promise((resolve) => setTimeout(resolve, 20));
      }
      const whole = `${"a".repeat(120_000)}Start.${"b".repeat(120_000)}`;
      await expect.poll(() => here.read() === whole && there.read() === whole).toBe(true);
      for (const person of [onA, onB]) {
        expect((await textOf(person, pageId)) === whole).toBe(true);
        expect((await person.api("GET /api/pages/{pageId}/authorship", { pageId })).spans).toEqual([
          { from: 0, to: 120_006, authorId: onA.id },
          { from: 120_006, to: 240_006, authorId: member.id },
        ]);
      }
    });

    test("a write is read at once on the other, and of two to the same word one conflicts", async () => {
      const { pageId, version: baseVersion } = await newDocument(onA, driveId, "We meet on Monday.");
      await textOf(onB, pageId);
      const results = await Promise.allSettled(
        [onA, onB].map((person, index) =>
          person.api("PATCH /api/pages/{pageId}", {
            pageId,
            baseVersion,
            content: `We meet on Day${index}.`,
          }),
        ),
      );
      expect(results.filter(({ status }) => status === "rejected")).toMatchObject([
        { reason: { status: 409 } },
      ]);
      const won = `We meet on Day${results.findIndex(({ status }) => status === "fulfilled")}.`;
      expect([await textOf(onA, pageId), await textOf(onB, pageId)]).toEqual([won, won]);
    });

    test("a change to the tree is told of, and a removed member gets nothing more", async () => {
      const { pageId } = await newDocument(onA, driveId);
      const member = via(cluster.b, await invite(onA, "Member", { driveId, role: "editor" }));
      const feed = listen(await member.api.fetch("GET /api/events", {}));
      const [editor, { received, closed }] = [
        await openDocument(onA, pageId),
        await rawSocket(member, pageId),
      ];
      await newDocument(onA, driveId);
      await expect
        .poll(() => feed.events.map(({ name }) => name))
        .toContain(bus === "up" ? "tree" : "access");
      await onA.api("DELETE /api/drives/{driveId}/members/{userId}", { driveId, userId: member.id });
      editor.text.insert(0, "Secret");
      expect(await closed).toBe(4404);
      expect(Buffer.concat(received).includes("Secret")).toBe(false);
    });

    test("an answer streams to both, whole, around a message sent on the other", async () => {
      const chat = await newAgent(onA, driveId);
      const [half, watcher] = [gate(), await watch(onB, chat)];
      model.script({ text: LONG, holdMidway: half.opened }, "Second.");
      const first = await send(onA, chat, "First?");
      await watcher.next("token");
      await send(onB, chat, "Second?");
      await watcher.next("message", 2);
      const seen = [...watcher.events];
      const resumed = await watch(onA, chat, seen.at(-1)?.id);
      expect(model.requests).toHaveLength(1);
      half.open();
      await Promise.all([watcher.next("done", 2), resumed.next("done", 2), first.next("done")]);
      expect(first.text()).toBe(LONG);
      const turns = await turnsOf(onB, chat);
      expect(turns.map(({ answer }) => answer?.content)).toEqual([LONG, "Second."]);
      expect(watcher.events.reduce(applyEvent, [])).toEqual(turns);
      expect([...seen, ...resumed.events].reduce(applyEvent, [])).toEqual(turns);
    });

    test("a card is answered, a turn undone once, and another stopped, from the other", async () => {
      const [chat, { pageId }] = [await newAgent(onA, driveId), await newDocument(onA, driveId)];
      model.script(call("trash", { pageId }), "Trashed.", { text: LONG, holdMidway: gate().opened });
      const turn = await send(onA, chat);
      const { runId, confirmId } = await turn.next("confirm");
      await onB.api("POST /api/runs/{runId}/confirm", { runId, confirmId, approve: true });
      expect(await turn.next("done")).toMatchObject({ status: "completed" });
      const undos = await Promise.allSettled(
        [onA, onB].map(({ api }) => api("POST /api/runs/{runId}/undo", { runId })),
      );
      expect(undos.filter((undo) => undo.status === "fulfilled" && undo.value.undone === 1)).toHaveLength(1);

      const held = await send(onA, chat);
      await held.next("token");
      await onB.api("POST /api/runs/{runId}/stop", { runId: held.runId });
      expect(await held.next("done")).toMatchObject({ status: "stopped" });
      await expect.poll(model.openRequests).toBe(0);
    });

    test("participants on each are matched, chat, and are moved on by a timer", async () => {
      const { id, configId } = await publishStudy(onA, {
        matchmaking: [{ id: "pairs", num_users: 2, timeoutSeconds: 100 }],
        pages: [
          { id: "lobby", components: [{ type: "matchmaking", props: { poolId: "pairs" } }] },
          {
            id: "talk",
            components: [{ type: "chat", id: "chat" }],
            buttons: [{ text: "Next", action: { type: "next" } }],
          },
          { id: "wait", components: [{ type: "timer", props: { duration: 1, action: { type: "next" } } }] },
          { id: "end", end: true },
        ],
      });
      const pair = [await participate(onA.url, configId), await participate(onB.url, configId)];
      for (const each of pair) await expect.poll(() => each.shown("chat")).toHaveLength(1);
      await Promise.all(pair.map((each, index) => each.say("chat", `From ${index}`).saved));
      const said = (await exported(onB, id, "chat-messages")).map(({ content }) => content);
      for (const each of pair) {
        await expect.poll(() => each.chats.get("chat")?.messages.map(({ content }) => content)).toEqual(said);
        await each.click("Next");
        await expect.poll(() => each.view.ended).toBeTruthy();
      }
      expect(said.toSorted()).toEqual(["From 0", "From 1"]);
    });
  });

  test("cursors are shown, to latecomers too, and withdrawn", async () => {
    for (const { url } of [onA, onB]) await expect.poll(() => readiness(url)).toMatchObject({ bus: "up" });
    const { pageId } = await newDocument(onA, driveId);
    const here = await openDocument(onA, pageId);
    here.provider.awareness.setLocalState({ user: { name: "Early" } });
    const neighbour = await openDocument(onA, pageId);
    const nameAt = ({ provider }: typeof here) =>
      provider.awareness.getStates().get(here.doc.clientID)?.user?.name;
    await expect.poll(() => nameAt(neighbour)).toBe("Early");
    const there = await openDocument(onB, pageId);
    await expect.poll(() => nameAt(there)).toBe("Early");
    here.provider.awareness.setLocalState({ user: { name: "Moved" } });
    await expect.poll(() => nameAt(there)).toBe("Moved");
    here.provider.disconnect();
    await expect.poll(() => nameAt(there), { timeout: 20_000 }).toBeUndefined();
  });

  test("an upload goes on, is read and is found on the other", async () => {
    const started = await fetch(`${onA.url}/api/uploads`, {
      method: "POST",
      headers: { ...onA.headers, ...creation(16, { driveId, filename: "note.txt" }) },
    });
    const { pathname } = new URL(started.headers.get("location") ?? "", onA.url);
    for (const [{ url, headers }, offset, body] of [
      [onB, 0, "marmalade"],
      [onA, 9, " recipe"],
    ] as const)
      await fetch(url + pathname, { method: "PATCH", headers: { ...headers, ...at(offset) }, body });
    await expect
      .poll(async () => (await onB.api("GET /api/search", { q: "marmalade recipe" })).items)
      .toMatchObject([{ title: "note.txt" }]);
  });

  test("failed sign-ins count together", async () => {
    const { email } = await invite(onA, "Member");
    const statuses: number[] = [];
    for (let attempt = 0; !statuses.includes(429) && attempt < 50; attempt++) {
      const { api } = caller([onA, onB][attempt % 2]?.url ?? "", {});
      statuses.push(
        await api("POST /api/auth/sign-in/email", { email, password: "wrong" }).catch(
          (error) => error.status,
        ),
      );
    }
    expect(statuses.indexOf(429)).toBe(10);
  });

  test("a node that is stopping finishes its turn, and leaves the queue to the others", async () => {
    const third = await cluster.start();
    const chat = await newAgent(onA, driveId);
    const half = gate();
    model.script({ text: LONG, holdMidway: half.opened }, "Second.");
    const first = await send(via(third, onA), chat);
    await first.next("token");
    const second = await send(onB, chat);
    const closed = third.close(60_000);
    await expect(fetch(`${third.url}/readyz`)).rejects.toThrow();
    half.open();
    await Promise.all([closed, first.next("done"), second.next("done")]);
    expect([first.text(), second.text()]).toEqual([LONG, "Second."]);
  });

  test("a node that was taken for dead changes nothing more", async () => {
    const [chat, { pageId }] = [await newAgent(onA, driveId), await newDocument(onA, driveId)];
    const late = gate();
    model.script(() => late.opened.then(() => call("rename_page", { pageId, title: "Too late" })), "Next.");
    const turn = await send(onA, chat);
    await expect.poll(() => model.requests.length).toBe(1);
    await cluster.a.services.db
      .updateTable("runs")
      .set({ holder: "gone" })
      .where("id", "=", turn.runId)
      .execute();
    late.open();
    expect(await turn.next("done")).toMatchObject({ status: "failed", error: { code: "interrupted" } });
    expect((await ask(onA, chat)).text()).toBe("Next.");
    expect((await onB.api("GET /api/pages/{pageId}", { pageId })).title).toBe("Notes");
  });

  test.each([
    [{ COTERIE_SECRET: undefined, COTERIE_S3_BUCKET: undefined }, /needs:\n.*S3_BUCKET.*\n.*COTERIE_SECRET/],
    [{ DATABASE_URL: undefined }, /DATABASE_URL: nodes share/],
    [{ COTERIE_SECRET: "another" }, /different COTERIE_SECRET/],
    [{ REDIS_URL: undefined }, /set REDIS_URL on every one/],
    [{ REDIS_URL: "localhost:6379" }, /must be an address like/],
  ])("a node with %o is refused", async (changes, reason) => {
    await expect(cluster.start(changes)).rejects.toThrow(reason);
  });

  test("a node that cannot reach the bus is refused", async () => {
    cluster.bus.cut();
    onTestFinished(cluster.bus.restore);
    await expect(cluster.start()).rejects.toThrow("REDIS_URL cannot be used");
  });
});
