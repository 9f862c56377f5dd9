import { AgentSettings, saveConfig, storedConfig } from "../agents/config.ts";
import { parseInput } from "../operation.ts";
import type { PageData } from "./page-data.ts";

/** An agent's settings, but not its conversation, whose turns belong to the people who may see them. */
export const agentData: PageData = {
  save: ({ db }, pageId) => storedConfig(db, pageId),

  async restore({ db }, pageId, data) {
    await saveConfig(db, pageId, parseInput(AgentSettings, data));
    return [];
  },
};
