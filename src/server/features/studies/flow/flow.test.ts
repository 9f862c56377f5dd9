import { describe, expect, test } from "vitest";
import { testServer } from "../../../../../test/support/server.ts";
import { participate, publishStudy } from "../../../../../test/support/study.ts";
import { createClient } from "../../../../shared/client.ts";
import { LIMITS } from "../../../../shared/limits.ts";
import { viewByToken } from "../../../../shared/studies/participant.ts";
import { PAUSE_MS } from "./deadlines.ts";

const server = await testServer();
const { owner, url } = server;

const go = (target, more = {}) => ({ type: "go_to", target, ...more });
const button = (text, action, more = {}) => ({
  type: "buttons",
  props: { buttons: [{ id: text, text, action, ...more }] },
});
const text = (text, more = {}) => ({ type: "text", props: { text }, ...more });
const survey = (...items) => ({
  type: "survey",
  id: "form",
  props: { items: items.map((item) => ({ text: item.id, ...item })) },
});
const last = (id) => ({ id, end: true, components: [text(id)] });

async function enter(study) {
  const { configId } = await publishStudy(owner, study);
  return Object.assign(await participate(url, configId), { configId });
}
async function stored({ id }) {
  const { db } = server.services;
  const row = await db.selectFrom("studySessions").selectAll().where("id", "=", id).executeTakeFirstOrThrow();
  const events = await db
    .selectFrom("studyEvents")
    .selectAll()
    .where("sessionId", "=", id)
    .orderBy("id")
    .execute();
  return {
    ...row,
    state: JSON.parse(row.state),
    events: events.map(({ type, data }) => [type, JSON.parse(data)]),
  };
}

describe("surveys", () => {
  const branching = {
    pages: [
      {
        id: "ask",
        components: [
          survey(
            { id: "mood", answer: "likert5" },
            { id: "age", answer: { type: "numeric", min: 18 } },
            { id: "pets", answer: "multi_select", choices: ["Cat", "Dog"], required: false },
            { id: "note", answer: "free_text", required: false },
          ),
          button(
            "Go",
            {
              type: "go_to",
              branches: [{ when: "session_state.mood > 3", target: "glad" }, { target: "secret_sad" }],
            },
            { events: { onClick: { type: "went", data: { round: 1 } } } },
          ),
        ],
      },
      {
        id: "glad",
        end: true,
        endRedirectUrl: "https://example.com/?cc=PAID",
        components: [text("You said {{session_state.note}}")],
      },
      last("secret_sad"),
    ],
  };

  test("are checked, saved, and then decide the branch", async () => {
    const me = await enter(branching);
    expect(JSON.stringify(me.view)).not.toMatch(/secret_sad|PAID|glad|"ask"/);
    me.draft("form", { mood: "9", age: "17" });
    await me.click("Go");
    expect(me.shown("survey")[0].props.problems).toEqual({
      mood: "Choose from the options.",
      age: "Enter 18 or more.",
    });
    expect((await stored(me)).state).toEqual({});

    me.draft("form", { mood: "4", age: " ２５ ", pets: ["Dog", "Cat"], note: "![x](y) a_b\r\n*", other: 1 });
    await me.click("Go");
    const answers = { mood: "4", age: 25, pets: ["Cat", "Dog"], note: "![x](y) a_b\n*" };
    expect(me.text()).toBe("You said !\\[x\\](y) a_b\n\\*");
    expect(me.view.ended?.redirectUrl).toBe("https://example.com/?cc=PAID");
    const click = ["went", { round: 1, button_id: "Go", label: "Go" }];
    expect(await stored(me)).toMatchObject({
      state: answers,
      events: [click, click, ["survey_submission", answers]],
    });
  });

  test("keep their draft across a reload, and a repeated or late act does nothing", async () => {
    const me = await enter(branching);
    me.draft("form", { mood: "1", age: 30 });
    await me.act({ type: "draft" });
    const again = await participate(url, me.configId, { key: me.key });
    expect([again.id, again.shown("survey")[0].props.values]).toEqual([me.id, { mood: "1", age: 30 }]);
    const act = { type: "click", componentId: "buttons-1", buttonId: "Go" } as const;
    const visit = me.view.visit;
    await Promise.all(["a", "a", "b"].map((id) => me.api("POST /api/participant/acts", { id, visit, act })));
    expect((await stored(me)).events.map(([type]) => type)).toEqual(["went", "survey_submission"]);
    await expect.poll(() => again.text()).toBe("secret_sad");
  });

  test("an item's next wins, and skipValidation saves nothing", async () => {
    const ask = survey({ id: "ok", answer: "radio", choices: ["Yes", "No"], next: { No: "out" } });
    const study = {
      pages: [
        {
          id: "ask",
          components: [
            ask,
            button("Go", { type: "next" }),
            button("Skip", go("out", { skipValidation: true })),
          ],
        },
        last("in"),
        last("out"),
      ],
    };
    for (const [ok, pressed, page, state] of [
      ["Yes", "Go", "in", { ok: "Yes" }],
      ["No", "Go", "out", { ok: "No" }],
      ["Yes", "Skip", "out", {}],
    ]) {
      const me = await enter(study);
      me.draft("form", { ok });
      await me.click(pressed);
      expect([me.text(), (await stored(me)).state]).toEqual([page, state]);
    }
  });

  test("a paged one goes back and forth, logs its last answers, and writes no state", async () => {
    const pages = ["one", "two"].map((id) => ({
      id,
      survey: { items: [{ id: "q", text: id, answer: "text" }] },
    }));
    const me = await enter({
      pages: [
        {
          id: "ask",
          components: [{ type: "paged_survey", id: "p", props: { pages, completeAction: go("done") } }],
        },
        last("done"),
      ],
    });
    const step = (back = false) => me.act({ type: "step", componentId: "p", back });
    const props = () => me.shown("paged_survey")[0].props;
    await step();
    expect(props()).toMatchObject({ step: 1, problems: { q: "This question needs an answer." } });
    me.draft("p", { q: "first" }, 1);
    await step();
    await me.act({ type: "draft" });
    expect([props().nextLabel, props().values]).toEqual(["Finish", {}]);
    me.draft("p", { q: "second" }, 2);
    await step(true);
    expect(props().values).toEqual({ q: "first" });
    me.draft("p", { q: "changed" }, 1);
    await step();
    await step();
    const { state, events, pageId } = await stored(me);
    expect([state, pageId, events.at(-1)[1]]).toEqual([
      {},
      "done",
      { status: "completed", responses: { one: { q: "changed" }, two: { q: "second" } } },
    ]);
  });
});

describe("timers", () => {
  const timer = (duration, action, more = {}) => ({ type: "timer", props: { duration, action, ...more } });

  test("move on past required questions, keeping what was answered, across a restart", async () => {
    const form = survey({ id: "a", answer: "text" }, { id: "b", answer: "numeric" });
    const me = await enter({
      pages: [
        {
          id: "quiz",
          components: [form, timer(3, go("late", { setState: { "quiz.late": true } }), { warning: 1 })],
        },
        last("late"),
      ],
    });
    const { endsAt } = me.shown("timer")[0].props;
    me.draft("form", { a: "half" });
    await me.act({ type: "draft" });
    expect(
      (await participate(url, me.configId, { key: me.key })).shown("timer")[0]?.props.endsAt ?? endsAt,
    ).toBe(endsAt);
    await server.restart();
    await expect.poll(() => me.text()).toBe("late");
    const { state, events } = await stored(me);
    expect(state).toEqual({ a: "half", quiz: { late: true } });
    expect(events.map(([type]) => type)).toEqual(["onStart", "onWarning", "onExpiry", "survey_submission"]);
    expect(events[3][1]).toEqual({ a: "half", b: null });
  });

  test("keep answers that were still on their way when time ran out", async () => {
    const { configId } = await publishStudy(owner, {
      pages: [
        { id: "quiz", components: [survey({ id: "a", answer: "text" }), timer(0, go("late"))] },
        last("late"),
      ],
    });
    const key = "a-browser-with-a-poor-link";
    const { token, view } = await createClient({ url })("POST /api/participate/{configId}", {
      configId,
      key,
    });
    const api = createClient({ url, headers: { authorization: `Bearer ${token}` } });
    await expect.poll(async () => (await api("GET /api/participant/view")).timeIsUp).toBe(true);
    const expired = Date.now();
    await expect.poll(() => Date.now() - expired).toBeGreaterThan(2 * PAUSE_MS.expired);
    const drafts = [{ componentId: "form", values: { a: "typed in time" } }];
    await api("POST /api/participant/acts", { id: "last", visit: view.visit, drafts, act: { type: "sent" } });
    await expect
      .poll(() => stored({ id: view.sessionId }))
      .toMatchObject({ pageId: "late", state: { a: "typed in time" } });
  });

  test("that only set state, or find no branch, leave the page's surveys open", async () => {
    const steps = [{ id: "one", survey: { items: [{ id: "q", text: "Q", answer: "text" }] } }];
    const paged = { type: "paged_survey", id: "p", props: { pages: steps, completeAction: go("done") } };
    const never = { branches: [{ when: "session_state.never", target: "done" }] };
    for (const components of [
      [survey({ id: "a", answer: "text", required: false }), timer(1, { setState: { read: true } })],
      [timer(1, { ...never, setState: { read: true } })],
    ]) {
      const hint = text("Go on", { when: "session_state.read" });
      const me = await enter({
        pages: [{ id: "ask", components: [paged, hint, ...components] }, last("done")],
      });
      me.draft("p", { q: "half" }, 1);
      await me.act({ type: "draft" });
      await expect.poll(() => [me.text(), me.view.timeIsUp]).toEqual(["Go on", false]);
      expect((await stored(me)).events.map(([type]) => type)).toEqual(["onStart", "onExpiry"]);
      await me.act({ type: "step", componentId: "p" });
      expect(me.text()).toBe("done");
    }
  });

  test("start afresh when they are shown again", async () => {
    const embed = { type: "html", id: "h", props: { html: "", write: ["paused"] } };
    const clock = { ...timer(600, go("done")), when: "session_state.paused != true" };
    const me = await enter({ pages: [{ id: "task", components: [embed, clock] }, last("done")] });
    for (const paused of [true, false])
      await me.act({ type: "set_state", componentId: "h", updates: { paused } });
    expect((await stored(me)).events.map(([type]) => type)).toEqual([
      "onStart",
      "onState",
      "onState",
      "onStart",
    ]);
  });

  test("show someone who comes back no condition before theirs is drawn", async () => {
    const draw = { type: "randomization", props: { conditions: ["a"] } };
    const arms = ["==", "!="].map((is) => text(is, { when: `session_state.treatment ${is} a` }));
    const { configId } = await publishStudy(owner, {
      pages: [
        { id: "one", components: [timer(0, go("two"))] },
        { id: "two", components: [draw, ...arms] },
      ],
    });
    const key = "a-browser-that-left";
    const { token, view } = await createClient({ url })("POST /api/participate/{configId}", {
      configId,
      key,
    });
    await expect.poll(async () => (await stored({ id: view.sessionId })).pageId).toBe("two");
    expect((await viewByToken(url, token)).components).toEqual([]);
    expect((await participate(url, configId, { key })).text()).toBe("==");
  });

  test("do not carry someone who has left through the study", async () => {
    const { configId } = await publishStudy(owner, {
      pages: [
        { id: "one", components: [timer(1, go("two"))] },
        { id: "two", components: [timer(60, go("done"))] },
        last("done"),
      ],
    });
    const key = "a-browser-that-left";
    const { view } = await createClient({ url })("POST /api/participate/{configId}", { configId, key });
    await expect.poll(async () => (await stored({ id: view.sessionId })).pageId).toBe("two");
    expect((await stored({ id: view.sessionId })).events.map(([type]) => type)).toEqual([
      "onStart",
      "onExpiry",
    ]);
    expect((await participate(url, configId, { key })).shown("timer")).toHaveLength(1);
  });
});

test("an embed reads and writes only its own keys, and its move waits for the page's survey", async () => {
  const props = {
    html: "<p>Task</p>",
    read: ["score"],
    write: ["score"],
    required: true,
    action: go("done"),
  };
  const me = await enter({
    session_state: { score: "int", hidden: { type: "string", default: "unseen" } },
    pages: [
      { id: "task", components: [{ type: "html", id: "h", props }, survey({ id: "a", answer: "text" })] },
      last("done"),
    ],
  });
  await me.act({ type: "set_state", componentId: "h", updates: { score: 3, treatment: "mine" } });
  await expect(
    me.act({ type: "set_state", componentId: "h", updates: { score: "many" } }),
  ).rejects.toMatchObject({ status: 400 });
  expect(me.shown("html")[0].props.state).toEqual({ score: 3 });
  expect((await me.act({ type: "done", componentId: "h" })).held).toBe(true);
  const { visit } = me.view;
  me.draft("form", { a: "yes" });
  await me.act({ type: "continue" });
  await me.act({ type: "event", componentId: "h", hook: "trial", data: { ms: 5 } }, visit);
  const { state, events, pageId } = await stored(me);
  expect([pageId, state, events.at(-1)]).toEqual([
    "done",
    { score: 3, hidden: "unseen", a: "yes" },
    ["trial", { ms: 5 }],
  ]);
});

test("a hidden button, or another page's, cannot be pressed", async () => {
  const hidden = { ...button("Prize", go("prize")), id: "hidden", when: "session_state.won == true" };
  const me = await enter({
    pages: [
      { id: "one", components: [hidden, button("Go", go("two"))] },
      { id: "two", components: [{ ...button("On", go("prize")), id: "later" }] },
      last("prize"),
    ],
  });
  for (const [componentId, buttonId] of [
    ["hidden", "Prize"],
    ["later", "On"],
  ])
    await expect(me.act({ type: "click", componentId, buttonId })).rejects.toMatchObject({ status: 404 });
  await expect(me.api("GET /api/me")).rejects.toMatchObject({ status: 401 });
});

describe("entry", () => {
  const short = (more = {}) => ({
    pages: [{ id: "one", components: [text("first"), button("End", { type: "end" })] }],
    ...more,
  });
  const prolific = { PROLIFIC_PID: "p1", STUDY_ID: "s1", SESSION_ID: "x1" };

  test("a Prolific id resumes anywhere, and is refused after finishing", async () => {
    const { configId } = await publishStudy(owner, short({ requireAuth: true }));
    await expect(participate(url, configId, { PROLIFIC_PID: "p1" })).rejects.toMatchObject({ status: 401 });
    const [first, second] = await Promise.all([1, 2].map(() => participate(url, configId, prolific)));
    expect(second.id).toBe(first.id);
    const phone = await participate(url, configId, prolific);
    await phone.click("End");
    expect((await participate(url, configId, { ...prolific, key: phone.key })).view).toMatchObject({
      components: [],
      ended: { canRestart: false },
    });
    await expect(participate(url, configId, prolific)).rejects.toMatchObject({ status: 409 });
    await expect(
      participate(url, configId, { ...prolific, key: phone.key, restart: true }),
    ).rejects.toMatchObject({ status: 409 });
  });

  test("an account may retake where that is allowed", async () => {
    const { configId } = await publishStudy(owner, short({ requireAuth: true, allowRetake: true }));
    const first = await participate(url, configId, {}, owner.headers);
    await first.click("End");
    const second = await participate(url, configId, {}, owner.headers);
    expect(second.id).not.toBe(first.id);
    expect((await participate(url, configId, {}, owner.headers)).id).toBe(second.id);
    expect((await stored(second)).userId).toBe(owner.id);
  });

  test("one address registers only so many accounts, and can still sign in", async () => {
    const { configId } = await publishStudy(owner, short({ requireAuth: true }));
    const account = { email: "participant@example.com", password: "long enough to use", register: true };
    const { id } = await participate(url, configId, { account });
    const { db } = server.services;
    const used = db.updateTable("rateLimits").set({ count: LIMITS.study.registrations.attempts });
    await used.where("count", "=", 1).execute();
    await expect(
      participate(url, configId, { account: { ...account, email: "another@example.com" } }),
    ).rejects.toMatchObject({ status: 429 });
    expect((await participate(url, configId, { account })).id).toBe(id);
  });

  test("a session stays on its version", async () => {
    const me = await enter(short());
    await publishStudy(owner, { pages: [last("rewritten")] }, { configId: me.configId });
    expect((await participate(url, me.configId, { key: me.key })).text()).toBe("first");
    expect((await participate(url, me.configId)).text()).toBe("rewritten");
  });
});
