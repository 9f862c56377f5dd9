import { readNumber } from "../../../../shared/studies/numbers.ts";
import type { Json, State } from "../../../../shared/studies/study.ts";
import { NUMBER_CHARS, readField } from "../../../../shared/sync.ts";
import type { Actor } from "../../../access/actor.ts";
import type { Db } from "../../../platform/database.ts";
import { Refusal } from "../../../platform/errors.ts";
import { writeFields } from "../../../sync/fields.ts";
import { record } from "../../audit/record.ts";
import type { Services } from "../../services.ts";
import type { Place } from "../places.ts";
import { contentsOf, openWorkspace, type Workspace } from "./workspaces.ts";

/** A workspace in an agent's hands for one turn. Its writes merge against what it was last shown. */
export class Desk {
  readonly workspace: Workspace;
  readonly #services: Services;
  readonly #place: Place;
  #text = "";
  #fields = new Map<string, string>();

  constructor(services: Services, place: Place, workspace: Workspace) {
    this.#services = services;
    this.#place = place;
    this.workspace = workspace;
  }

  async read(): Promise<ReturnType<typeof contentsOf>> {
    await openWorkspace(this.#services, this.#place, this.workspace);
    return this.#services.rooms.settled(this.#place.id, ({ state }) => {
      this.#text = state.content.toString();
      this.#fields = new Map(
        this.workspace.props.fields.map((field) => [field.id, readField(state.doc, field)]),
      );
      return contentsOf(state.doc, this.workspace);
    });
  }

  /** On an overlap nothing is written, and the refusal carries the workspace as it now is. */
  async write(
    author: Actor["author"],
    { content, fields }: State,
    call: { agentId: string; runId: string; toolCallId: string },
  ): Promise<void> {
    const idempotencyKey = `${call.runId} ${call.toolCallId}`;
    const alongside = (trx: Db): Promise<void> => this.#audit(trx, call);
    try {
      if (this.workspace.props.mode === "structured") await this.#writeFields(author.id, fields, alongside);
      else if (typeof content !== "string")
        throw new Refusal("invalid", "Give the whole new text as content.");
      else {
        const write = {
          author,
          kind: "write",
          base: this.#text,
          wanted: content,
          idempotencyKey,
          alongside,
        } as const;
        await this.#services.documents.write(this.#place.id, write);
        this.#text = content;
      }
    } catch (error) {
      if (!(error instanceof Refusal) || error.code !== "conflict") throw error;
      throw new Refusal("conflict", error.message, { current: await this.read() });
    }
  }

  /** Names no participant, since their data can be deleted and the audit log cannot. */
  async #audit(trx: Db, { agentId, runId }: { agentId: string; runId: string }): Promise<void> {
    const pageId = this.#place.studyId;
    const study = await trx.selectFrom("pages").select("driveId").where("id", "=", pageId).executeTakeFirst();
    await record(
      trx,
      { via: { kind: "study", runId } },
      { action: "agent.edited", driveId: study?.driveId, pageId, label: agentId },
    );
  }

  /** Fields that are left out stay as they are, since people may have written in them. */
  async #writeFields(
    authorId: string,
    given: Json | undefined,
    alongside: (trx: Db) => Promise<void>,
  ): Promise<void> {
    const { fields } = this.workspace.props;
    const usage = `Give fields as an object with some of: ${fields.map(({ id }) => id).join(", ")}.`;
    if (typeof given !== "object" || given === null || Array.isArray(given))
      throw new Refusal("invalid", usage);
    const changes = Object.entries(given).map(([id, value]) => {
      const field = fields.find((each) => each.id === id);
      if (!field) throw new Refusal("invalid", `There is no field "${id}". ${usage}`);
      const wanted = String(value ?? "");
      const isNumber = field.type === "number";
      if (
        (typeof value === "object" && value !== null) ||
        (isNumber && (readNumber(wanted).problem || wanted.length > NUMBER_CHARS))
      )
        throw new Refusal("invalid", `${id} takes ${isNumber ? "a number" : "text"}. Nothing was written.`);
      return { field, base: this.#fields.get(id) ?? "", wanted };
    });
    await writeFields(this.#services.rooms, this.#place.id, authorId, changes, alongside);
    for (const { field, wanted } of changes) this.#fields.set(field.id, wanted);
  }
}
