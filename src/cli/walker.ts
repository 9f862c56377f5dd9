import { setTimeout } from "node:timers/promises";
import type { PRNG } from "lib0/prng";
import * as prng from "lib0/prng";
import { WebSocket } from "ws";
import { WebsocketProvider } from "y-websocket";
import * as Y from "yjs";
import { ApiError } from "../shared/client.ts";
import type { Participant } from "../shared/studies/participant.ts";
import {
  PARTICIPANT_SOCKET,
  type Shown,
  type ShownProps,
  type ShownSurvey,
} from "../shared/studies/participation.ts";
import type { Json } from "../shared/studies/study.ts";
import { CONTENT, fieldText, NUMBERS } from "../shared/sync.ts";

export interface Walking {
  url: string;
  random: PRNG;
  /** Whether nobody else will come to be matched with. */
  isAlone(): boolean;
  /** Hears of each page entered, and of each thing that went wrong without ending the walk. */
  visited(pageId: string): void;
  noted(pageId: string, problem: string): void;
}

const MOST_VISITS = 300;
/** Rounds of new answers on one page before it counts as a dead end. */
const TRIES = 12;
const CHAT_TRIES = 4;
const REPLY_MS = { start: 2000, end: 70_000 };

/** A scripted participant, who gives valid answers at random and takes any way on. */
export class Walker {
  readonly #me: Participant;
  readonly #with: Walking;
  #visit = 0;

  constructor(me: Participant, walking: Walking) {
    this.#me = me;
    this.#with = walking;
  }

  get pageId(): string {
    return this.#me.view.test?.pageId ?? "";
  }

  /** Goes to the end of the study, or gives the reason that it could not. */
  async walk(): Promise<string | undefined> {
    const me = this.#me;
    await this.#until(() => me.connection !== "connecting");
    for (let visits = 0, last = ""; visits < MOST_VISITS; visits++) {
      this.#visit = me.view.visit;
      // An `end` action finishes on the page that they were on.
      if (!me.view.ended || this.pageId !== last) this.#with.visited(this.pageId);
      last = this.pageId;
      if (me.view.ended) return undefined;
      for (let round = 0; this.#isHere; round++) {
        if (me.connection === "gone") return "The session was deleted.";
        if (me.view.error) return me.view.error;
        if (round === TRIES)
          return this.#all("buttons").length > 0 ? "No button led on." : "Nothing on the page leads on.";
        await this.#tryPage(round).catch((error: unknown) => {
          // What was on show may have gone meanwhile.
          if (!(error instanceof ApiError) || ![404, 409].includes(error.status)) throw error;
        });
      }
    }
    return `Still no end after ${MOST_VISITS} pages.`;
  }

  get #isHere(): boolean {
    return this.#me.view.visit === this.#visit;
  }

  #all<T extends keyof ShownProps>(type: T): Shown<T>[] {
    return this.#isHere
      ? this.#me.view.components.filter((each): each is Shown<T> & Shown => each.type === type)
      : [];
  }

  async #until(holds: () => boolean, ms = Infinity): Promise<void> {
    const end = Date.now() + ms;
    while (!holds() && Date.now() < end && this.#me.connection !== "gone") await setTimeout(50);
  }

  #answers({ items }: ShownSurvey): Record<string, Json> {
    const { random } = this.#with;
    const answers = items.map(({ id, answer }): [string, Json] => {
      if ("choices" in answer) return [id, prng.oneOf(random, answer.choices).value];
      if (answer.type !== "numeric") return [id, `Simulated ${prng.word(random, 3, 8)}`];
      const { min = Math.min(0, answer.max ?? 0), max = min + 100 } = answer;
      return [id, Math.min(max, min + Math.round(prng.real53(random) * (max - min)))];
    });
    return Object.fromEntries(answers);
  }

  async #tryPage(round: number): Promise<void> {
    const me = this.#me;
    const act: Participant["act"] = (what) => me.act(what, this.#visit);
    for (const { id, props } of this.#all("survey")) me.draft(id, this.#answers(props));
    if (round === 0) for (const workspace of this.#all("live-workspace")) await this.#write(workspace);
    if (round < CHAT_TRIES) for (const chat of this.#all("chat")) await this.#talk(chat);
    const paged = () => this.#all("paged_survey").find(({ props }) => !props.finished);
    for (let survey = paged(), steps = 0; survey && steps < MOST_VISITS; survey = paged(), steps++) {
      me.draft(survey.id, this.#answers(survey.props), survey.props.step);
      await act({ type: "step", componentId: survey.id });
    }
    for (const { id } of this.#all("html")) await act({ type: "done", componentId: id });
    if (this.#isHere && me.view.held) await act({ type: "continue" });

    const isWaiting = (): boolean => this.#all("matchmaking").some(({ props }) => props.status === "waiting");
    await this.#until(() => !isWaiting() || this.#with.isAlone());
    const { test } = me.view;
    const buttons = this.#all("buttons").flatMap(({ id, props }) =>
      props.buttons.map((button) => ({ componentId: id, buttonId: button.id })),
    );
    const letsTimeRun =
      isWaiting() ||
      test?.moving ||
      buttons.length === 0 ||
      round > TRIES / 2 ||
      prng.real53(this.#with.random) < 0.2;
    if (!this.#isHere) return;
    if (test?.timed && letsTimeRun) await act({ type: "skip" });
    else if (buttons.length > 0) await act({ type: "click", ...prng.oneOf(this.#with.random, buttons) });
    else await this.#until(() => !this.#isHere, test ? 250 : 10_000);
  }

  async #talk({ id, props }: Shown<"chat">): Promise<void> {
    if (props.ended) return;
    const me = this.#me;
    const sent = me.say(id, `Simulated message ${prng.word(this.#with.random, 3, 8)}`);
    await sent.saved;
    if (props.agents.length === 0) return;
    const reply = () => {
      const messages = me.chats.get(id)?.messages ?? [];
      const mine = messages.findIndex((message) => message.id === sent.id);
      return mine < 0
        ? undefined
        : messages.slice(mine).find(({ senderType }) => senderType !== "participant");
    };
    const isWriting = (): boolean => me.chats.get(id)?.writing !== undefined;
    await this.#until(() => !!reply() || isWriting(), REPLY_MS.start);
    await this.#until(() => !!reply() || !isWriting(), REPLY_MS.end);
    if (reply()?.senderType === "system")
      this.#with.noted(this.pageId, "An agent could not reply. The events of type agent_error say why.");
  }

  async #write({ id, props }: Shown<"live-workspace">): Promise<void> {
    if (!props.editable) return;
    const doc = new Y.Doc();
    const provider = new WebsocketProvider(
      `${this.#with.url.replace(/^http/, "ws")}/sync`,
      props.documentId,
      doc,
      {
        WebSocketPolyfill: WebSocket as never,
        protocols: [PARTICIPANT_SOCKET.protocol, this.#me.token],
        disableBc: true,
      },
    );
    try {
      await this.#until(() => provider.synced || !this.#isHere);
      const append = (name: string): void =>
        doc.getText(name).insert(doc.getText(name).length, " Simulated text.");
      if (props.mode === "freeform") append(CONTENT);
      for (const field of props.mode === "structured" ? props.fields : []) {
        if (field.type === "number")
          doc.getMap(NUMBERS).set(field.id, String(prng.int32(this.#with.random, 1, 9)));
        else append(fieldText(field.id));
      }
      await this.#me.act({ type: "event", componentId: id, hook: "onEdit" }, this.#visit);
    } finally {
      provider.destroy();
      doc.destroy();
    }
  }
}
