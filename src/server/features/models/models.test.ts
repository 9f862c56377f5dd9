import { beforeEach, describe, expect, test } from "vitest";
import { catalogServer, GOOD_KEY } from "../../../../test/support/catalog.ts";
import { invite, keyOf } from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";
import { type ModelChoice, PROVIDER_IDS, type ProviderId } from "../../../shared/models.ts";
import { Vault } from "../../platform/secrets.ts";
import { resolveModel } from "./resolve.ts";

const catalog = await catalogServer();
const server = await testServer(catalog.env);
const fixed = await testServer({
  ...catalog.env,
  OPENROUTER_API_KEY: ` ${GOOD_KEY}\r`,
  COTERIE_COMPATIBLE_URL: catalog.url,
  COTERIE_MODEL: "OpenRouter/meta/llama",
});
const { owner } = server;
const member = await invite(owner, "Member");

const connect = (provider: ProviderId, more: { apiKey?: string; baseUrl?: string } = {}) =>
  owner.api("PUT /api/providers/{provider}", {
    provider,
    apiKey: GOOD_KEY,
    baseUrl: provider === "compatible" ? `${catalog.url}/compatible/v1` : undefined,
    ...more,
  });
const resolved = async (choices: ModelChoice[], { services } = server) => {
  const { provider, modelId } = await resolveModel(services, choices);
  return `${provider}/${modelId}`;
};

beforeEach(async () => {
  for (const provider of PROVIDER_IDS) await owner.api("DELETE /api/providers/{provider}", { provider });
  catalog.requests.length = 0;
});

describe("connecting", () => {
  test.each([
    ["anthropic", ["claude-opus", "claude-sonnet"], "claude-sonnet"],
    ["openai", ["gpt-5-mini", "gpt-5", "gpt-4"], "gpt-5"],
    ["google", ["gemini-2.5-pro", "gemini-2.5-flash"], "gemini-2.5-flash"],
    ["openrouter", ["meta/llama", "anthropic/claude-sonnet-4"], "anthropic/claude-sonnet-4"],
    ["compatible", ["llama3:8b", "qwen3:4b"], "llama3:8b"],
  ] as const)("%s lists every page of its chat models, and works at once", async (provider, ids, usual) => {
    await connect(provider);
    const listed = await member.api("GET /api/providers/{provider}/models", { provider });
    expect(listed.items.map(({ id }) => id)).toEqual(ids);
    expect(await resolved([])).toBe(`${provider}/${usual}`);
  });

  test.each(["anthropic", "openai", "google", "openrouter"] as const)(
    "a wrong %s key is refused, not stored and not repeated",
    async (provider) => {
      const error = await connect(provider, { apiKey: "wrong-key-0123456789" }).catch((thrown) => thrown);
      expect(error).toMatchObject({ status: 502, message: expect.stringMatching(/key/) });
      expect(error.message).not.toContain("wrong-key");
      expect((await owner.api("GET /api/models")).providers.some(({ connected }) => connected)).toBe(false);
    },
  );

  test.each(["", "/", "/v1/", "/v1/chat/completions"])(
    "an address ending in '%s' is understood",
    async (end) => {
      await connect("compatible", { baseUrl: ` ${catalog.url}${end}\n`, apiKey: "" });
      expect((await owner.api("GET /api/models")).providers.at(-1)?.baseUrl).toBe(`${catalog.url}/v1`);
    },
  );

  test.each([
    [{ baseUrl: catalog.url.replace("http://", "") }, /starts with http/],
    [{ baseUrl: catalog.url.replace("//", "//user:secret@") }, /must not hold a password/],
    [{ baseUrl: `${catalog.url}/other` }, /no list of models/],
    [{ baseUrl: `${catalog.url}/site/v1` }, /not a list of models/],
    [{ baseUrl: `${catalog.url}/moved/v1` }, /redirects/],
    [{ baseUrl: "" }, /Give the server's base URL/],
    [{ apiKey: "two\nlines" }, /Copy it again/],
  ])("%o gets a message that names the cause", async (input, message) => {
    await expect(connect("compatible", input)).rejects.toThrow(message);
    expect(catalog.requests.map(({ path }) => path)).not.toContain("/elsewhere/v1/models");
  });

  test("only admins change providers, and only they see addresses", async () => {
    await connect("openai");
    const provider = "openai";
    for (const { api } of [member, await keyOf(owner, ["read", "write", "delete"])]) {
      for (const route of [
        "PUT /api/providers/{provider}",
        "DELETE /api/providers/{provider}",
        "POST /api/providers/{provider}/test",
      ] as const)
        await expect(api(route, { provider })).rejects.toMatchObject({ status: 403 });
      await expect(api("PUT /api/models/default", { aiProvider: provider })).rejects.toMatchObject({
        status: 403,
      });
      expect(JSON.stringify(await api("GET /api/models"))).not.toContain(catalog.url);
    }
  });
});

describe("keys", () => {
  test.each(PROVIDER_IDS)("a %s key is in no row, answer or model error", async (provider) => {
    await connect(provider);
    const { model } = await resolveModel(server.services, []);
    const prompt = [{ role: "user" as const, content: [{ type: "text" as const, text: "Hello" }] }];
    const error = await Promise.resolve(model.doStream({ prompt })).catch((thrown) => thrown);
    expect(error.responseBody).toContain("[key]");
    expect(catalog.requests.at(-1)?.sent).toContain(GOOD_KEY);
    if (provider === "openai") expect(JSON.parse(catalog.requests.at(-1)?.body ?? "").store).toBe(false);
    const rows = await server.services.db.selectFrom("modelProviders").selectAll().execute();
    expect(JSON.stringify([rows, await owner.api("GET /api/models"), error, error.message])).not.toContain(
      GOOD_KEY,
    );
  });

  test("a stored key is kept for its own address, and never sent to a new one", async () => {
    await connect("openai");
    await connect("compatible");
    await connect("openai", { apiKey: undefined });
    catalog.requests.length = 0;
    const moved = { apiKey: undefined, baseUrl: `${catalog.url}/v1` };
    await expect(connect("openai", moved)).rejects.toThrow(/Enter the key again/);
    await connect("compatible", moved);
    await owner.api("POST /api/providers/{provider}/test", { provider: "compatible" });
    expect(catalog.requests.map(({ sent }) => sent.includes(GOOD_KEY))).toEqual([false, false]);
  });

  test("after the server's secret changes, the key is asked for again", async () => {
    await connect("anthropic");
    const sealedKey = new Vault("an older secret").seal(GOOD_KEY);
    await server.services.db.updateTable("modelProviders").set({ sealedKey }).execute();
    await expect(resolved([])).rejects.toThrow(/COTERIE_SECRET\) has changed/);
    expect((await owner.api("GET /api/models")).providers[0]?.problem).toMatch(/enter the key again/);
    await connect("anthropic");
    expect(await resolved([])).toBe("anthropic/claude-sonnet");
  });
});

describe("choosing", () => {
  test("with nothing connected, the refusal says how to connect", async () => {
    await expect(resolved([])).rejects.toThrow(/Settings, Models.*ANTHROPIC_API_KEY/);
  });

  test("the first choice wins, and a missing half is filled in from the same provider", async () => {
    await connect("compatible");
    await connect("openai");
    const own = { aiProvider: "openai", aiModel: "gpt-4" };
    expect(await resolved([{}, { aiProvider: null }])).toBe("compatible/llama3:8b");
    expect(await resolved([{}, own])).toBe("openai/gpt-4");
    expect(await resolved([{ aiProvider: "compatible" }, own])).toBe("compatible/llama3:8b");
    expect(await resolved([{ aiModel: "gpt-5-mini" }, own])).toBe("openai/gpt-5-mini");
    expect(await resolved([{ aiProvider: "openai" }])).toBe("openai/gpt-5");
    await expect(resolved([{ aiProvider: "google" }])).rejects.toThrow(/Google is not connected/);
  });

  test("each member has a default of their own, until its provider is disconnected", async () => {
    await connect("openai");
    const choice = { aiProvider: "openai", aiModel: "gpt-4" } as const;
    expect((await member.api("PUT /api/me/model", choice)).userDefault).toEqual(choice);
    expect((await owner.api("GET /api/models")).userDefault.aiProvider).toBeNull();
    await owner.api("DELETE /api/providers/{provider}", { provider: "openai" });
    expect((await member.api("GET /api/models")).userDefault.aiProvider).toBeNull();
    await expect(member.api("PUT /api/me/model", choice)).rejects.toThrow(/not connected/);
  });

  test("what the environment sets is used, and cannot be redirected in the app", async () => {
    const { api } = fixed.owner;
    expect(await resolved([], fixed)).toBe("openrouter/meta/llama");
    expect(await resolved([{ aiProvider: "compatible" }], fixed)).toBe("compatible/llama3:8b");
    expect((await api("POST /api/providers/{provider}/test", { provider: "openrouter" })).items).toHaveLength(
      2,
    );
    await expect(
      api("PUT /api/providers/{provider}", { provider: "openrouter", baseUrl: catalog.url }),
    ).rejects.toThrow(/set by OPENROUTER_API_KEY/);
    await expect(api("PUT /api/models/default", { aiProvider: "compatible" })).rejects.toThrow(
      /COTERIE_MODEL/,
    );
  });
});
