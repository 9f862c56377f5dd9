import { readFile } from "node:fs/promises";
import { beforeAll, expect, test } from "vitest";
import { identityProvider } from "../test/support/oidc.ts";
import { keyOf, newDrive, PASSWORD } from "../test/support/people.ts";
import { runCli } from "../test/support/process.ts";
import { browserSuite } from "./support/browser.ts";
import { button, expectAccessible, heading } from "./support/shell.ts";

// Another site than the server's, as a real provider is, so that the browser applies its rules for cookies.
const provider = await identityProvider("localhost");
const LABEL = "Continue with Example ID";
const env = () => ({
  ...provider.env,
  COTERIE_OIDC_LABEL: LABEL,
  COTERIE_PASSWORD_SIGN_IN: "off",
  COTERIE_LOG_LEVEL: "error",
});

browserSuite(
  "single sign-on and the audit log",
  (app) => {
    beforeAll(() => provider.serve(app.server.url));

    test("an invited person joins through the provider, after it has been down and has said no", async () => {
      const { workspaceId } = app.owner;
      const { url } = await app.owner.api("POST /api/workspace/{workspaceId}/invitations", { workspaceId });
      const page = await app.open(null, "/settings/account");
      const go = () => page.getByRole("link", { name: LABEL }).click();
      provider.down = true;
      await go();
      await page.getByRole("alert").getByText("cannot be reached").waitFor();
      expect(await page.getByLabel("Password").count()).toBe(0);
      await expectAccessible(page);

      provider.down = false;
      await page.goto(url);
      await go();
      await page.getByRole("alert").getByText("did not sign you in").waitFor();
      provider.visitor = { sub: "1", name: "Newcomer", email: "new@example.com", email_verified: true };
      await go();
      await page.waitForURL(`${app.server.url}/`);
      await page.goto("/settings/account");
      await page.getByText("with no password here").waitFor();
      await page.getByRole("link", { name: "Audit" }).click();
      await heading(page, "The audit log is for admins").waitFor();
    });

    test("an admin reads, filters and exports the log", async () => {
      const driveId = await newDrive(app.owner, "Budget");
      for (let turn = 0; turn < 52; turn++)
        await app.owner.api("PATCH /api/drives/{driveId}", {
          driveId,
          everyoneRole: turn % 2 ? "viewer" : null,
        });
      const page = await app.open(app.owner, "/settings/audit");
      const entries = page.getByRole("list", { name: "Entries" }).getByRole("listitem");
      expect(await entries.first().textContent()).toContain("Owner made every member a viewer of “Budget”.");
      await expectAccessible(page);
      await button(page, "Show older").click();
      await entries.filter({ hasText: "Owner joined as an admin" }).waitFor();

      await page.getByLabel("Topic").selectOption("Publishing");
      await heading(page, "No entries").waitFor();
      await page.getByLabel("Topic").selectOption("Members");
      await entries.first().waitFor();
      const [download] = await Promise.all([
        page.waitForEvent("download"),
        page.getByRole("link", { name: "Export CSV" }).click(),
      ]);
      const csv = await readFile(await download.path(), "utf8");
      expect(csv).toContain("member.joined");
      expect(csv).not.toContain("sharing.");
    });

    test("the command line asks for a key, reads the log and lets an admin back in", async () => {
      const { url, dataDir, env: serverEnv } = app.server;
      const { email } = app.owner;
      const home = { XDG_CONFIG_HOME: dataDir };
      const refused = await runCli(["login", url, "--email", email, "--password-stdin"], {
        env: home,
        input: PASSWORD,
      });
      expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining(`${url}/settings/keys`) });
      const { key } = await keyOf(app.owner, ["read"]);
      expect((await runCli(["login", url, "--key-stdin"], { env: home, input: key })).code).toBe(0);

      const recovery = await runCli(["user", "recover", "--email", email, "--data", dataDir, "--json"], {
        env: { ...serverEnv, COTERIE_PUBLIC_URL: url },
      });
      const page = await app.open(null, JSON.parse(recovery.stdout).url);
      await page.getByLabel("New password").fill(PASSWORD);
      await button(page, "Set password").click();
      await page.waitForURL(`${url}/`);

      const audit = async (...flags: string[]) => (await runCli(["audit", ...flags], { env: home })).stdout;
      expect(await audit("--member", email, "--limit", "1")).toMatch(
        /^\d+ {2}\S+Z {2}Someone on the server's machine made a reset link for Owner\.\n$/,
      );
      expect(await audit("--csv", "--action", "key.created")).toMatch(
        /^\uFEFFid,at,.*\n\d+,.*API key “Test”.*\n$/,
      );
      expect(JSON.parse(await audit("--after", "0", "--limit", "2", "--json")).items).toMatchObject([
        { id: 1 },
        { id: 2 },
      ]);
    });
  },
  { env },
);
