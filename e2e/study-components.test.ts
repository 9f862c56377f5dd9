import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { exported, publishStudy } from "../test/support/study.ts";
import { browserSuite } from "./support/browser.ts";
import { expectAccessible } from "./support/shell.ts";
import { answer, press, say } from "./support/study.ts";

const next = [{ text: "Next", action: { type: "next" } }];
const done = {
  id: "done",
  end: true,
  endRedirectUrl: "https://app.prolific.com/submissions/complete?cc=CODE",
};

const SQUARE = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>';

/** Another host, which records what it is asked for. It has a picture, and a tenth of a second of silence. */
async function otherHost() {
  const asked: string[] = [];
  const header = Buffer.from(
    "52494646440300005741564566 6d7420100000000100010040 1f0000401f00000100080064 61746120030000".replaceAll(
      " ",
      "",
    ),
    "hex",
  );
  const server = createServer(({ url = "" }, response) => {
    asked.push(url);
    if (url.endsWith(".wav")) return response.end(Buffer.concat([header, Buffer.alloc(800, 128)]));
    response.setHeader("content-type", "image/svg+xml");
    response.end(
      '<svg xmlns="http://www.w3.org/2000/svg" width="200" height="60"><circle cx="30" cy="30" r="30" fill="teal"/></svg>',
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { asked, url: `http://127.0.0.1:${server.address().port}` };
}

browserSuite("a study's components", (app) => {
  async function open(study) {
    const { id, configId } = await publishStudy(app.owner, study);
    return { id, configId, page: await app.open(null, `/s/${configId}`) };
  }

  test("text, a diagram and media load from the hosts that the study names", async () => {
    const host = await otherHost();
    const { id, page } = await open({
      pages: [
        {
          id: "look",
          text: `# Look\n\n![A dot](${host.url}/dot.svg)\n\n\`\`\`mermaid\ngraph LR\n  Read --> Answer\n\`\`\``,
          components: [
            {
              type: "media",
              id: "clip",
              props: { type: "audio", src: `${host.url}/clip.wav`, label: "A clip" },
              events: { onComplete: {} },
            },
            { type: "media", props: { src: `data:image/svg+xml,${SQUARE}`, alt: "A square" } },
            { type: "chat", props: { avatars: { self: { icon: "GraduationCap" } } } },
          ],
        },
      ],
    });
    await page.locator("main svg").getByText("Answer").waitFor();
    await expect.poll(() => page.getByAltText("A dot").evaluate((image) => image.naturalWidth)).toBe(200);
    await expect.poll(() => page.getByAltText("A square").evaluate((image) => image.naturalWidth)).toBe(9);
    await page.getByRole("textbox", { name: "Message" }).fill("Hello");
    await press(page, "Send");
    await expect
      .poll(() =>
        page
          .getByRole("log")
          .locator("use")
          .evaluate((icon) => icon.getBBox().width),
      )
      .toBeGreaterThan(0);
    await page.locator("audio").evaluate((audio) => audio.play());
    await expect
      .poll(() => exported(app.owner, id, "events"))
      .toMatchObject([{ type: "media_oncomplete", data: { media_id: "clip", media_type: "audio" } }]);
    await expectAccessible(page);
  });

  test("an embed gets its state, writes its own keys, and reaches nothing else", async () => {
    const host = await otherHost();
    const html = `<button>Play</button><p></p><img src="${host.url}/dot.svg"><script>
      pairit.onState((state) => (document.querySelector("p").textContent = JSON.stringify(state)));
      document.querySelector("button").onclick = async () => {
        const reached = await fetch("${host.url}/data").then(() => true, () => false);
        pairit.setState({ score: 3, tone: "mine" });
        pairit.done();
        pairit.event("trial", { reached, origin });
      };</script>`;
    const { id, page } = await open({
      pages: [
        {
          id: "task",
          onEnter: [{ type: "randomize", stateKey: "tone", conditions: ["warm"] }],
          components: [
            { type: "html", props: { html, read: ["tone", "score"], write: ["score"], required: true } },
          ],
          buttons: next,
        },
        done,
      ],
    });
    const embed = page.frameLocator("iframe");
    await embed.getByText('{"tone":"warm"}').waitFor();
    await press(page, "Next");
    await page.getByText("Complete this task before you go on.").waitFor();
    await press(embed, "Play");
    await embed.getByText('{"tone":"warm","score":3}').waitFor();
    await page.getByText("Complete this task").waitFor({ state: "detached" });
    await press(page, "Next");
    expect(await page.getByRole("link", { name: "Return to Prolific" }).getAttribute("href")).toBe(
      done.endRedirectUrl,
    );
    const events = await exported(app.owner, id, "events");
    expect(events.map(({ type }) => type)).toEqual(["onLoad", "onState", "trial", "onDone"]);
    expect([events[2].data, host.asked]).toEqual([{ reached: false, origin: "null" }, []]);
  });

  test("a paged survey goes back and forth, and a timer then moves on by itself", async () => {
    const items = [
      { id: "pets", text: "Pets", answer: "multi_select", choices: ["Cat", "Dog"] },
      { id: "town", text: "Town", answer: "dropdown", choices: ["Large", "Small"] },
    ];
    const steps = items.map((item) => ({ id: item.id, survey: { items: [item] } }));
    const { id, page } = await open({
      pages: [
        {
          id: "ask",
          components: [
            {
              type: "paged_survey",
              props: { pages: steps, completeAction: { type: "go_to", target: "wait" } },
            },
          ],
        },
        { id: "wait", components: [{ type: "timer", props: { duration: 1, action: { type: "next" } } }] },
        done,
      ],
    });
    await answer(page, "Pets", "Dog");
    await press(page, "Continue");
    await page.getByRole("combobox", { name: "Town" }).selectOption("Small");
    await press(page, "Back");
    await answer(page, "Pets", "Cat");
    await expectAccessible(page);
    await press(page, "Continue");
    await press(page, "Finish");
    await page.getByText("You have completed the study.").waitFor();
    expect((await exported(app.owner, id, "survey-responses")).map(({ data }) => data)).toEqual([
      { status: "completed", responses: { pets: { pets: ["Cat", "Dog"] }, town: { town: "Small" } } },
    ]);
  });

  test("a double click moves one page, and typing in a chat is logged", async () => {
    const chat = { type: "chat", events: { onTypingStart: {}, onTypingStop: {} } };
    const { id, page } = await open({
      pages: [
        { id: "one", text: "First", buttons: next },
        { id: "two", text: "Second", buttons: next, components: [chat] },
        done,
      ],
    });
    await press(page, "Next");
    await page.getByText("Second").waitFor();
    await page.getByRole("button", { name: "Next" }).hover();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await say(page, "Still here");
    await expect.poll(() => exported(app.owner, id, "chat-messages")).toHaveLength(1);
    expect((await exported(app.owner, id, "events")).map(({ pageId, data }) => [pageId, data.event])).toEqual(
      [
        ["two", "onTypingStart"],
        ["two", "onTypingStop"],
      ],
    );
  });

  test("a participant's account resumes the study, and opens nothing else", async () => {
    const { configId, page } = await open({
      requireAuth: true,
      pages: [
        { id: "one", text: "First", buttons: next },
        { id: "two", text: "Second", buttons: next },
        done,
      ],
    });
    const account = { email: "participant@example.com", password: "long enough to use" };
    async function fill(screen, password) {
      await screen.getByLabel("Email").fill(account.email);
      await screen.getByLabel("Password").fill(password);
    }
    await fill(page, account.password);
    await expectAccessible(page);
    await press(page, "Register");
    await press(page, "Next");
    await page.getByText("Second").waitFor();
    expect((await page.request.get("/api/me")).status()).toBe(401);
    expect((await page.request.post("/api/auth/sign-in/email", { data: account })).status()).toBe(401);

    const elsewhere = await app.open(null, `/s/${configId}`);
    await fill(elsewhere, "somebody's guess");
    await press(elsewhere, "Register");
    await elsewhere.getByText("do not match").waitFor();
    await press(elsewhere, "I already have an account");
    await fill(elsewhere, account.password);
    await press(elsewhere, "Sign in");
    await elsewhere.getByText("Second").waitFor();
    await (await app.open(null, "/s/unknown")).getByText("There is no study at this link").waitFor();
  });
});
