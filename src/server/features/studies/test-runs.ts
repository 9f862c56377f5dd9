import { z } from "zod";
import { LIMITS } from "../../../shared/limits.ts";
import { inBatches } from "../../platform/database.ts";
import { Refusal } from "../../platform/errors.ts";
import { newId } from "../../platform/ids.ts";
import { type Context, operation, requireAllowed } from "../operation.ts";
import { compileSource, requireCompiled } from "./compiling.ts";
import { addVersion, requireStudy } from "./configs.ts";
import { expireLater } from "./data/expire.ts";
import { changeStudy } from "./flow/change.ts";
import { addSession } from "./flow/entry.ts";
import { loadVersion } from "./flow/load.ts";
import { participantToken } from "./flow/tokens.ts";
import { studyId } from "./operations.ts";

async function draftVersion(context: Context, id: string): Promise<number> {
  const { text } = await context.documents.read(id);
  const study = requireCompiled(context, await compileSource(context, text, { studyId: id }));
  return context.db.transaction().execute((trx) => addVersion(trx, id, text, study));
}

export const testRunOperations = [
  operation({
    name: "start_test_run",
    description:
      "Makes sessions for a preview or a simulation. They meet only each other, have their own balance of conditions, and stay out of the data.",
    group: "studies",
    effect: "write",
    route: "POST /api/studies/{studyId}/test-runs",
    status: 201,
    input: z.object({
      studyId,
      kind: z
        .enum(["preview", "simulation"])
        .describe("A preview runs the page's present text, a simulation what is published."),
      participants: z.number().int().min(1).max(LIMITS.study.testParticipants),
    }),
    output: z.object({ id: z.string(), pageIds: z.array(z.string()), tokens: z.array(z.string()) }),
    async handler(context, { studyId, kind, participants }) {
      // A participant reads the study's pages.
      requireAllowed(context.actor, "studies", "read");
      const { id, published } = await requireStudy(context, studyId, "editor");
      const version = kind === "preview" ? await draftVersion(context, id) : published;
      if (version === null) throw new Refusal("conflict", "Publish the study before you simulate it.");
      const { pages } = await loadVersion(context.db, id, version);
      const cohort = `${kind}-${newId()}`;
      await expireLater(context.db, id, cohort);
      const tokens: string[] = [];
      for (const batch of inBatches(
        Array.from({ length: participants }, () => `test:${newId()}`),
        50,
      )) {
        await changeStudy(context, id, async (change) => {
          for (const identity of batch) {
            const session = await addSession(change, {
              identity,
              cohort,
              version,
              userId: null,
              prolific: null,
            });
            tokens.push(participantToken(context, session.id));
          }
        });
        await new Promise(setImmediate);
      }
      return { id: cohort, pageIds: Object.keys(pages), tokens };
    },
  }),
] as const;
