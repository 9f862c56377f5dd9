import type { Member } from "../../../../shared/studies/monitor.ts";

export interface Author {
  name: string;
  colour: string;
}
export type Authors = (id: string) => Author;

const chart = (number: number): string => `var(--color-chart-${number})`;
/** The first colour is the agents', and the last is for text that nobody here wrote. */
const PEOPLE = [2, 3, 4, 5];

/** Names and colours for the senders and authors of a group. Its members' colours go by position, so they differ. */
export const authorsAmong =
  (members: Member[]): Authors =>
  (id) => {
    if (id.startsWith("agent:")) return { name: `${id.slice("agent:".length)} (agent)`, colour: chart(1) };
    const member = members.find((each) => each.id === id);
    if (!member) return { name: id === "system" ? "Study" : "Another participant", colour: chart(6) };
    const index = (member.position ?? 1) - 1;
    // Past the palette's end, each round is mixed a little further into the text's colour.
    const strength = 100 / (1 + Math.floor(index / PEOPLE.length));
    return {
      name: `Participant ${member.position ?? ""}`.trim(),
      colour: `color-mix(in oklab, ${chart(PEOPLE[index % PEOPLE.length] ?? 6)} ${strength}%, var(--color-ink))`,
    };
  };
