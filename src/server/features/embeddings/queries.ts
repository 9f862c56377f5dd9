import { LIMITS } from "../../../shared/limits.ts";
import { openDrives } from "../drives/queries.ts";
import type { Context } from "../operation.ts";
import { embed, embedder } from "./embedder.ts";
import type { Near } from "./nearest.ts";

const REMEMBERED = 200;
/** So that a query is sent once, however many pages of results and totals are asked for. */
const recent = new WeakMap<Context["search"], Map<string, Promise<number[]>>>();

/**
 * A query's embedding. It has none unless a drive that is searched has intelligence on, nor if the model is
 * slow or fails: the search then goes by words. `drives` are those that are searched, if they are known.
 */
export async function embedQuery(
  context: Context,
  drives: { id: string; intelligence: number }[] | undefined,
  subject: () => Promise<string>,
): Promise<Near | undefined> {
  const searched = drives ?? (await openDrives(context.db, context.actor.rights));
  const driveIds = searched.filter(({ intelligence }) => intelligence).map(({ id }) => id);
  if (driveIds.length === 0) return undefined;
  const model = await embedder(context, context.actor.userId).catch(() => undefined);
  const text = model && (await subject());
  if (!model || !text || /^[\0-\x7f]{1,2}$/.test(text)) return undefined;
  const known = recent.get(context.search) ?? new Map<string, Promise<number[]>>();
  recent.set(context.search, known);
  const key = `${model.name}\n${text}`;
  const vector =
    known.get(key) ??
    embed(model, [text], AbortSignal.timeout(LIMITS.search.embedQueryMs)).then(([one]) => one ?? []);
  known.delete(key);
  known.set(key, vector);
  for (const oldest of [...known.keys()].slice(0, -REMEMBERED)) known.delete(oldest);
  try {
    return { model: model.name, vector: await vector, driveIds };
  } catch (error) {
    known.delete(key);
    context.log.info({ err: error }, "A query could not be embedded");
    return undefined;
  }
}
