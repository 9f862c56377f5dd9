import { expect, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { newId } from "../../src/server/platform/ids.ts";
import { createClient, type Input } from "../../src/shared/client.ts";
import type { ExportFile } from "../../src/shared/studies/exports.ts";
import { Participant, viewByToken } from "../../src/shared/studies/participant.ts";
import type { Caller } from "./people.ts";
import { openDocument } from "./sync.ts";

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
    url,
    ...entry,
  });
  return Object.assign(await connect(url, entered), { key });
}

/** Takes one of a test run's seats. */
export const resume = async (url: string, token: string) =>
  connect(url, { token, view: await viewByToken(url, token) });

async function connect(url: string, entered: ConstructorParameters<typeof Participant>[1]) {
  const participant = new Participant({ url, WebSocket }, entered);
  onTestFinished(() => participant.close());
  await expect.poll(() => participant.connection).toBe("online");
  const shown = (type: string) => participant.view.components.filter((each) => each.type === type);
  return Object.assign(participant, {
    url,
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

/** A stock client on the workspace of a participant's page. */
export function openWorkspace({ shown, token, url }: Awaited<ReturnType<typeof connect>>) {
  return openDocument({ url, headers: {} } as Caller, shown("live-workspace")[0].props.documentId, [
    "coterie",
    token,
  ]);
}

/** One of a study's files, as rows. */
export async function exported(researcher: Caller, studyId: string, file: ExportFile, more = {}) {
  const response = await researcher.api.fetch("GET /api/studies/{studyId}/export", {
    studyId,
    file,
    format: "jsonl",
    ...more,
  });
  return (await response.text())
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}
