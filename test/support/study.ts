import { expect, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { newId } from "../../src/server/platform/ids.ts";
import { createClient, type Input } from "../../src/shared/client.ts";
import { Participant } from "../../src/shared/studies/participant.ts";
import type { Caller } from "./people.ts";

/** Uploads a study that anyone may enter, from YAML or from an object. */
export function publishStudy(researcher: Caller, study: string | object, more = {}) {
  const source = typeof study === "string" ? study : JSON.stringify({ requireAuth: false, ...study });
  return researcher.api("POST /api/studies", { source, configId: newId(), ...more });
}

/** Enters a study as the participants' page does, and stays connected until `close` or the end of the test. */
export async function participate(
  url: string,
  configId: string,
  entry: Partial<Input<"POST /api/participate/{configId}">> = {},
  headers = {},
) {
  const key = entry.key ?? newId();
  const entered = await createClient({ url, headers })("POST /api/participate/{configId}", {
    configId,
    key,
    ...entry,
  });
  const participant = new Participant({ url, WebSocket }, entered);
  onTestFinished(() => participant.close());
  await expect.poll(() => participant.connection).toBe("online");
  const shown = (type: string) => participant.view.components.filter((each) => each.type === type);
  return Object.assign(participant, {
    key,
    id: entered.view.sessionId,
    shown,
    text: () =>
      shown("text")
        .map(({ props }) => props.text)
        .join("\n"),
    click(text: string) {
      const row = shown("buttons").find(({ props }) => props.buttons.some((button) => button.text === text));
      const buttonId = row.props.buttons.find((button) => button.text === text).id;
      return participant.act({ type: "click", componentId: row.id, buttonId });
    },
  });
}
