import { expect, it } from "vitest";
import { testServer } from "../../../../test/support/server.ts";
import { libraryModel } from "./models.ts";

const LOCAL = { COTERIE_COMPATIBLE_URL: "http://127.0.0.1:9/v1", COTERIE_MODEL: "compatible/chat" };
const server = await testServer({ ...LOCAL, FILE_ROCKS_AGENT_MODEL: "compatible/org/agent" });
const { owner } = server;
const withEnv = (env: Record<string, string>) => ({
  ...server.services,
  settings: { ...server.services.settings, env },
});
const embedder = async (env: Record<string, string>) => (await libraryModel(withEnv(env), "embedding"))?.name;

it("has no model without a provider", async () => {
  expect(await libraryModel(withEnv({}), "vision")).toBeUndefined();
  expect(await embedder({})).toBeUndefined();
});

it("takes its variable, else the drive's chat model, else the server's", async () => {
  const drive = { aiProvider: "compatible", aiModel: "drive" };
  const vision = async (env: Record<string, string>, choice = {}) =>
    (await libraryModel(withEnv({ ...LOCAL, ...env }), "vision", { drive: choice }))?.name;
  expect(await vision({ COTERIE_VISION_MODEL: "compatible/eyes" }, drive)).toBe("compatible/eyes");
  expect(await vision({}, drive)).toBe("compatible/drive");
  expect(await vision({})).toBe("compatible/chat");
  expect((await libraryModel(server.services, "agent"))?.name).toBe("compatible/org/agent");
  await expect(vision({ COTERIE_VISION_MODEL: "eyes" })).rejects.toThrow(
    "COTERIE_VISION_MODEL must be provider/model",
  );
});

it("embeds unasked only with a provider's usual model, and never away from a local chat model", async () => {
  expect(await embedder({ ANTHROPIC_API_KEY: "key" })).toBeUndefined();
  expect(await embedder({ ANTHROPIC_API_KEY: "key", OPENAI_API_KEY: "key" })).toBe(
    "openai/text-embedding-3-small",
  );
  expect(await embedder({ ...LOCAL, OPENAI_API_KEY: "key" })).toBeUndefined();
  expect(await embedder({ ...LOCAL, COTERIE_EMBEDDING_MODEL: "compatible/nomic" })).toBe("compatible/nomic");
});

it("lets an admin choose the models that no variable sets", async () => {
  const choice = { aiProvider: "compatible", aiModel: "nomic" } as const;
  const { library } = await owner.api("PUT /api/models/library/{use}", { use: "embedding", ...choice });
  expect(library).toMatchObject({
    embedding: { ...choice, inEffect: "compatible/nomic" },
    agent: { variable: "FILE_ROCKS_AGENT_MODEL" },
  });
  await expect(owner.api("PUT /api/models/library/{use}", { use: "agent", ...choice })).rejects.toThrow(
    "FILE_ROCKS_AGENT_MODEL",
  );
});
