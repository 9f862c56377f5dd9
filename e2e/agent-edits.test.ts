import { execSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { suiteNeeding } from "../test/needs.ts";
import { newAgent } from "../test/support/chat.ts";
import { call, gate, scriptedModel } from "../test/support/model.ts";
import { invite, keyOf, newDrive, textOf } from "../test/support/people.ts";
import { runCli } from "../test/support/process.ts";
import { browserSuite } from "./support/browser.ts";
import { ask, turnIs } from "./support/chat.ts";
import { caretAt, editorOf, expectStatus, openEditor } from "./support/editor.ts";
import { button } from "./support/shell.ts";

const model = await scriptedModel();

/** The Markdown manual inside the npm that runs the tests, or else the one on PATH. */
function npmManual() {
  const cli = process.env.npm_execpath;
  const npm = cli?.endsWith("npm-cli.js")
    ? join(cli, "../..")
    : join(execSync("npm root -g", { encoding: "utf8" }).trim(), "npm");
  return join(npm, "docs/content");
}

browserSuite(
  "two people and an agent in one page",
  (app) => {
    suiteNeeding(
      existsSync(npmManual()),
      "This npm was installed without its manual.",
      "on npm's manual",
      () => {
        test("all three sets of edits survive, and undo removes only the agent's", async () => {
          const { owner } = app;
          const driveId = await newDrive(owner, "Manual");
          const env = {
            COTERIE_URL: app.server.url,
            COTERIE_KEY: (await keyOf(owner, ["read", "write"])).key,
          };
          expect(await runCli(["import", npmManual(), "--drive", driveId], { env })).toMatchObject({
            code: 0,
          });
          const found = await owner.api("GET /api/search", { driveId, q: "npm-ci" });
          const pageId = found.items.find(({ title }) => title === "npm-ci")?.id ?? "";
          const original = (await textOf(owner, pageId)) ?? "";
          const chatId = await newAgent(owner, driveId, { title: "Copy editor" });

          const mine = await app.open(owner, `/p/${pageId}?beside=${chatId}`);
          await expectStatus(mine, "Saved");
          const theirs = await openEditor(
            app,
            await invite(owner, "Editor", { driveId, role: "editor" }),
            pageId,
          );

          // The agent writes by the line numbers and the text of its first read, which people have long left behind.
          const synopsis = (text: string) => text.replace("### Synopsis", "### How to call it");
          const description = (text: string) =>
            text.replace("### Description", "### What it does\n\nIt installs the lock file.");
          const startLine = original.split("\n").indexOf("### Synopsis") + 1;
          expect([startLine > 0, description(original) !== original]).toEqual([true, true]);
          const typed = gate();
          model.script(
            call("read_page", { pageId }),
            () =>
              typed.opened.then(() =>
                call("replace_lines", { pageId, startLine, content: "### How to call it" }),
              ),
            call("update_page", { pageId, content: description(synopsis(original)) }),
            "I rewrote two headings.",
          );
          await ask(mine, "Make the headings plainer");
          await expect.poll(() => model.requests.length).toBe(2);

          await Promise.all([caretAt(mine, 0), caretAt(theirs, "end")]);
          for (const key of ["Enter", "Enter", "ArrowUp", "ArrowUp"]) await mine.keyboard.press(key);
          await theirs.keyboard.insertText("\n");
          const [top, bottom] = [["Owner was"], ["Editor was"]];
          await Promise.all([mine.keyboard.type(top.join("")), theirs.keyboard.type(bottom.join(""))]);
          const withTyping = (text: string) => `${top.join("")}\n\n${text}\n${bottom.join("")}`;
          const type = (word: string) => {
            top.push(word);
            bottom.push(word);
            return Promise.all([mine, theirs].map((page) => page.keyboard.type(word, { delay: 10 })));
          };
          const expectText = (text: string) =>
            expect.poll(() => textOf(owner, pageId)).toBe(withTyping(text));
          await expectText(original);

          // Both keep typing for as long as the agent writes.
          typed.open();
          do await type(" typing");
          while (model.requests.length < 4 && top.length < 200);
          await turnIs(mine, "completed");
          await type(" and went on.");
          await expectText(description(synopsis(original)));
          await caretAt(theirs, 0);
          for (const page of [mine, theirs])
            await editorOf(page).getByText("It installs the lock file.").waitFor();

          const { authors, spans } = await owner.api("GET /api/pages/{pageId}/authorship", { pageId });
          const now = withTyping(description(synopsis(original)));
          const authorOf = (words: string) => {
            const span = spans.find(({ to }) => to > now.indexOf(words));
            return authors.find(({ id }) => id === span?.authorId)?.name;
          };
          expect(["Owner was", "Editor was", "installs the lock file."].map(authorOf)).toEqual([
            "Owner",
            "Editor",
            "Copy editor",
          ]);
          await button(theirs, "Show authors").click();
          await theirs.getByRole("list", { name: "Authors" }).getByText("Copy editor").waitFor();

          await button(mine, "Undo this turn").click();
          await mine.getByText("Undone by Owner", { exact: true }).waitFor();
          await expectText(original);
          for (const page of [mine, theirs]) await editorOf(page).getByText("Synopsis").waitFor();
        });
      },
    );
  },
  { env: () => model.env },
);
