import type { LanguageModelV3 } from "@ai-sdk/provider";
import { runLoop } from "../../agent/loop.ts";
import { firstWords } from "../conversations/history.ts";
import type { Run } from "../conversations/run.ts";
import type { Services } from "../services.ts";
import { type Chat, named } from "./chats.ts";

const TITLE_CHARS = 60;
/** The turn waits this long for its name, and then leaves the first words. */
const NAMING_MS = 8000;
const NAME =
  "Give a short title for this conversation: two to six words in the language of its question, without quotes or a full stop. Write nothing else.";

/** Names a conversation, unless its name has come from something better than `after`. */
async function rename(
  { db, bus }: Pick<Services, "db" | "bus">,
  { id, ownerId }: Pick<Chat, "id" | "ownerId">,
  name: ReturnType<typeof named>,
  after: Chat["namedBy"],
): Promise<void> {
  if (!name.title) return;
  await db.updateTable("panelChats").set(name).where("id", "=", id).where("namedBy", "=", after).execute();
  await bus.publish("conversations", { ownerId });
}

export const nameByWords = (services: Services, chat: Chat, content: string): Promise<void> =>
  rename(services, chat, named(firstWords(content, TITLE_CHARS), "words"), "nobody");

/** Has the model name a conversation after its first exchange. It is asked once, whatever comes of it. */
export async function nameByModel(run: Run, model: LanguageModelV3, answer: string): Promise<void> {
  const { services, record } = run;
  const { db } = services;
  const chats = db.selectFrom("panelChats").selectAll().where("id", "=", record.conversationId);
  const chat = await chats.where("namedBy", "=", "words").executeTakeFirst();
  if (!chat) return;
  const [question, reply] = [record.request.question.content, answer].map((text) => firstWords(text, 1000));
  const text = await runLoop({
    model,
    system: [NAME],
    transcript: [{ role: "user", text: `Question: ${question}\n\nAnswer: ${reply}` }],
    tools: [],
    execute: async () => ({ text: "There are no tools here. Write the title.", failed: true }),
    emit() {},
    spent: record.progress.spent,
    steps: record.progress.spent.steps + 1,
    signal: AbortSignal.any([run.signal, AbortSignal.timeout(NAMING_MS)]),
  }).catch((err: unknown) => {
    services.log.info({ err }, "A conversation could not be named");
    return "";
  });
  // Some local models think aloud first, and many wrap a title in quotes or Markdown.
  const [line = ""] = text.replace(/^.*<\/think>/s, "").match(/\S.*/) ?? [];
  const title = firstWords(line.replace(/^[\s#*"'“]+|[\s*"'”.]+$|\0/g, ""), TITLE_CHARS);
  await rename(services, chat, named(title || chat.title, "model"), "words");
}
