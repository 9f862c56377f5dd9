import { setTimeout } from "node:timers/promises";
import * as prng from "lib0/prng";
import { WebSocket } from "ws";
import { Walker } from "../../src/cli/walker.ts";
import { createClient } from "../../src/shared/client.ts";
import { Participant, persistently } from "../../src/shared/studies/participant.ts";
import { join } from "./people.ts";
import { serverProcess } from "./process.ts";

const next = [{ text: "Next", action: { type: "next" } }];
const block = (conditions) => ({ type: "block", conditions });

const study = (timeoutSeconds) => ({
  requireAuth: false,
  agents: [{ id: "bot", model: "claude-scripted", system: "Help." }],
  matchmaking: [
    { id: "trios", num_users: 3, timeoutSeconds, timeoutTarget: "alone", assignment: block(["a", "b"]) },
  ],
  pages: [
    {
      id: "start",
      onEnter: [
        { type: "randomize", stateKey: "order", assignmentType: "block", conditions: ["x", "y", "z"] },
      ],
      buttons: next,
    },
    { id: "lobby", components: [{ type: "matchmaking", props: { poolId: "trios" } }] },
    {
      id: "task",
      components: [
        { type: "chat", props: { agents: ["bot"] } },
        { type: "live-workspace", props: { scope: "group" } },
      ],
      buttons: next,
    },
    { id: "survey", survey: [{ id: "liked", text: "Liked it?", answer: "likert5" }], buttons: next },
    { id: "done", end: true },
    { id: "alone", end: true },
  ],
});

function tally(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}
const spread = (values) => Math.max(...tally(values).values()) - Math.min(...tally(values).values());

/** A group study on any server. Each `arrive` walks one person through it; `report` reads the exported data. */
export async function openCrowd(owner, timeoutSeconds) {
  const { url } = owner;
  // y-websocket listens for the exit once for each workspace.
  process.setMaxListeners(0);
  const { id, configId } = await owner.api("POST /api/studies", {
    source: JSON.stringify(study(timeoutSeconds)),
  });
  const sent = [];
  const walks = [];
  const walk = async (index) => {
    const entry = { configId, key: `participant-number-${index}` };
    const me = new Participant(
      { url, WebSocket },
      await persistently(() => createClient({ url })("POST /api/participate/{configId}", entry)),
    );
    const say = me.say.bind(me);
    me.say = (...given) => {
      const message = say(...given);
      sent.push(message.id);
      return message;
    };
    const walker = new Walker(me, {
      url,
      random: prng.create(index),
      isAlone: () => false,
      visited() {},
      noted() {},
    });
    return walker.walk().finally(() => me.close());
  };

  async function report() {
    const stuck = (await Promise.all(walks)).filter(Boolean);
    const people = walks.length;
    const read = (file) =>
      owner.api("GET /api/studies/{studyId}/export", { studyId: id, file, format: "json" });
    const of = (messages, type) => messages.filter(({ senderType }) => senderType === type);
    let messages = await read("chat-messages");
    for (let waits = 0; of(messages, "agent").length < sent.length && waits < 60; waits++) {
      await setTimeout(500);
      messages = await read("chat-messages");
    }
    const [sessions, members, responses, documents] = await Promise.all(
      ["sessions", "groups", "survey-responses", "workspace-documents"].map(read),
    );
    const memberships = tally(members.map((row) => row.sessionId));
    const groups = tally(members.map((row) => row.groupId));
    const [asked, answered] = ["participant", "agent"].map((type) =>
      tally(of(messages, type).map((row) => row.groupId)),
    );
    const stored = tally(of(messages, "participant").map((row) => row.messageId));
    const surveyed = tally(responses.map((row) => row.sessionId));
    const expected = ({ currentPageId }) => (currentPageId === "alone" ? 0 : 1);
    return {
      groups: groups.size,
      timedOut: sessions.filter((row) => row.currentPageId === "alone").length,
      messages: sent.length,
      faults: {
        stuck: stuck.length + sessions.filter(({ status }) => status !== "completed").length,
        sessionsLostOrDoubled: Math.abs(sessions.length - people),
        notInOneGroup: sessions.filter((row) => (memberships.get(row.sessionId) ?? 0) !== expected(row))
          .length,
        groupsNotFull: [...groups.values()].filter((size) => size !== 3).length,
        unbalanced: Number(
          spread(members.map((row) => row.treatment)) > 3 ||
            spread(sessions.map((row) => row.session_state.order)) > 1,
        ),
        messagesLostOrDoubled: sent.filter((messageId) => stored.get(messageId) !== 1).length,
        roomsWithWrongReplies: [...asked].filter(([groupId, count]) => answered.get(groupId) !== count)
          .length,
        surveysLostOrDoubled: sessions.filter((row) => (surveyed.get(row.sessionId) ?? 0) !== expected(row))
          .length,
        workspacesLostOrDoubled: Math.abs(documents.length - groups.size),
      },
    };
  }
  return { arrive: () => walks[walks.push(walk(walks.length)) - 1], report };
}

/** People arrive by the study's public link, and the server is killed once half have come. */
export async function runCrowd({ people, arrivalMs, timeoutSeconds, env }) {
  const server = await serverProcess(env);
  try {
    const crowd = await openCrowd(await join(server.setupUrl, "Owner"), timeoutSeconds);
    const arrive = async (index) => {
      await setTimeout((index * arrivalMs) / people);
      if (index === Math.floor(people / 2)) await server.stop("SIGKILL").then(() => server.start());
      return crowd.arrive();
    };
    await Promise.all(Array.from({ length: people }, (_, index) => arrive(index)));
    return await crowd.report();
  } finally {
    await server.remove();
  }
}
