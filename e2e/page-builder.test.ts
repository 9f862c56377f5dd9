import { expect, test } from "vitest";
import { upload } from "../test/support/indexing.ts";
import { call, gate, scriptedModel } from "../test/support/model.ts";
import { faultsIn, onPage, panelScript } from "../test/support/panel.ts";
import { browserSuite } from "./support/browser.ts";
import { ask, lastTurn, turnIs } from "./support/chat.ts";
import { openPanel, startLibrary } from "./support/panel.ts";
import { button, expectAccessible } from "./support/shell.ts";

const model = await scriptedModel();
const agent = panelScript(model);

browserSuite(
  "the page builder",
  (app) => {
    async function start() {
      const { member, bucketId } = await startLibrary(app);
      await upload(member, bucketId, "invoice-may.txt", "Due in May.");
      const page = await app.open(member, `/d/${bucketId}`);
      await openPanel(page);
      const checklist = page.getByRole("region", { name: "Page build" });
      return { page, bucketId, checklist, main: page.locator("[data-pane=main]") };
    }

    test("a bad block and an empty search are found, repaired in view, and undone together", async () => {
      const { page, bucketId, checklist, main } = await start();
      const looked = gate();
      const blocks = [
        { type: "graph", purpose: "Files by type" },
        { type: "query", purpose: "Every invoice" },
      ];
      agent.script(
        call("plan_page", { title: "Invoices", blocks }),
        call("create_page", {
          title: "Invoices",
          content: `What we owe.\n\n\`\`\`block\nid: chart\ntype: graph\nchart: donut\nbucketId: ${bucketId}\n\`\`\`\n`,
        }),
        onPage((pageId) => call("add_page_block", { pageId, block: { type: "query", query: "walrus" } })),
        async (request) => {
          await looked.opened;
          const pageId = request.results[1].id;
          const mends = [{ chart: "bar", by: "type" }, { query: "invoice" }];
          return {
            calls: faultsIn(request).map(({ blockId }, at) => ({
              name: "update_page_block",
              input: { pageId, blockId, block: mends[at] },
            })),
          };
        },
        "The page is ready.",
      );
      await ask(page, "Mach mir eine Übersicht der Rechnungen");
      await checklist.getByText("The search “walrus” is empty.").waitFor();
      expect(await checklist.getByRole("img", { name: "Wrong" }).count()).toBe(2);
      await main.getByText("What we owe.").waitFor();
      await expectAccessible(page);

      looked.open();
      await checklist.getByText("Built and checked").waitFor();
      expect(await checklist.getByRole("img", { name: "Done" }).count()).toBe(3);
      await main.getByRole("link", { name: "invoice-may.txt" }).waitFor();
      await turnIs(page, "completed");
      await button(lastTurn(page), "Undo this turn").click();
      await main.getByText("in the trash").first().waitFor();
    });

    test("a build that does not come right stops at step 12, and says what is wrong", async () => {
      const { page, checklist } = await start();
      agent.script(call("create_page", { title: "Walruses", queryText: "walrus" }));
      agent.otherwise(onPage((pageId) => call("run_page", { pageId })));
      await ask(page, "Make a page of walruses");
      await turnIs(page, "completed");
      await checklist.getByText("Step 12 of 12").waitFor();
      await checklist.getByText("Not right yet").waitFor();
      expect(await lastTurn(page).textContent()).toMatch(
        /limit of 12 steps.*still wrong in Walruses.*“walrus” is empty/s,
      );
      expect(agent.requests()).toHaveLength(12);
      await expectAccessible(page);
    });
  },
  { env: () => model.env },
);
