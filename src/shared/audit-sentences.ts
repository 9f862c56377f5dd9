import type { AuditAction, AuditEntry, AuditNamed, AuditPerson } from "./audit.ts";
import { isProviderId, PROVIDER_NAMES } from "./models.ts";

/** Words, or a name that a screen may set apart and link. */
export type Part = string | { person: AuditPerson } | { named: AuditNamed; text: string };
type Entry = Omit<AuditEntry, "summary">;
type Phrase = Part | Part[] | number | null | undefined;

const LISTED_PEOPLE = 5;

/** Names stay parts of their own, so nothing that they hold can pass for wording. */
const words = (fixed: TemplateStringsArray, ...phrases: Phrase[]): Part[] =>
  fixed.flatMap((text, index) => {
    const phrase = phrases[index] ?? [];
    return [text, typeof phrase === "number" ? String(phrase) : phrase].flat();
  });

const person = (who: AuditPerson | null): Part => (who ? { person: who } : "Someone");
const aRole = (role: string | null | undefined): string => `${/^[ae]/.test(role ?? "") ? "an" : "a"} ${role}`;
const providerName = (id: string | null | undefined): string =>
  id && isProviderId(id) ? PROVIDER_NAMES[id] : (id ?? "");

function name(named: AuditNamed | null, noun: string = named?.kind ?? "page"): Part {
  if (named?.name) return { named, text: `“${named.name}”` };
  return named?.deleted ? `a deleted ${noun}` : `${aRole(noun)} that you cannot open`;
}

function who({ user, via, agent, details }: Entry): Part[] {
  const member = person(user);
  if (via === "host") return ["Someone on the server's machine"];
  if (via === "study") return [details.label ? `The study's agent “${details.label}”` : "A study's agent"];
  if (via === "key") return words`${member}, with an API key,`;
  if (via === "mcp") return words`An MCP client, with ${member}'s key,`;
  if (via === "panel") return words`The library agent, asked by ${member},`;
  if (via === "session") return [member];
  const title = agent?.name ? words`The ${via} ${name(agent)}` : `An ${via}`;
  return words`${title}, ${via === "agent" ? "asked" : "set up"} by ${member},`;
}

function capSet(entry: Entry): Part[] {
  const { capOf = "workspace", tokens } = entry.details;
  const whose = {
    workspace: "the workspace",
    library: "the library agent",
    member: entry.member ? person(entry.member) : "each member",
    agent: entry.page ? name(entry.page, "agent") : "each agent",
  }[capOf];
  if (tokens === undefined) return words`${who(entry)} removed the daily cap set for ${whose}`;
  const cap = tokens === null ? "no daily cap" : `a daily cap of ${tokens.toLocaleString("en")} tokens`;
  return words`${who(entry)} gave ${whose} ${cap}`;
}

function people(grants: Entry["grants"]): Part[] {
  const all = grants ?? [];
  const listed = all
    .slice(0, LISTED_PEOPLE)
    .flatMap(({ role, ...each }, index) => words`${index ? ", " : ""}${person(each)}${role && ` (${role})`}`);
  if (all.length === 0) return ["nobody"];
  return all.length > LISTED_PEOPLE ? words`${listed} and ${all.length - LISTED_PEOPLE} more` : listed;
}

const METHODS = {
  password: "with a password",
  provider: "through the identity provider",
  link: "with a one-time link",
  domain: "by their email domain",
};
const how = ({ details: { method, address } }: Entry): string =>
  [method && METHODS[method], address && `from ${address}`].filter(Boolean).join(" ");
const model = ({ details }: Entry): string =>
  [providerName(details.provider), details.model].filter(Boolean).join(" ") || "the default";
const onOff = (on: boolean | undefined): string => (on ? "on" : "off");
const source = ({ details: { label } }: Entry): string => (label ? `the source ${label}` : "a source");
const study = (e: Entry): Part[] => words`${e.page?.name && "the study "}${name(e.page, "study")}`;
const did = (verb: string) => (e: Entry) => words`${who(e)} ${verb} ${name(e.page)}`;

const SENTENCES: Record<AuditAction, (e: Entry) => Part[]> = {
  "member.joined": (e) =>
    e.via === "host"
      ? words`${who(e)} added ${person(e.member)} as ${aRole(e.details.role)}`
      : words`${who(e)} joined as ${aRole(e.details.role)} ${how(e)}`,
  "member.role_changed": (e) =>
    words`${who(e)} made ${person(e.member)} ${aRole(e.details.role)} of the workspace`,
  "member.removed": (e) => words`${who(e)} removed ${person(e.member)} from the workspace`,
  "member.invited": (e) =>
    words`${who(e)} invited ${e.details.email ?? "whoever holds a link"} to join as ${aRole(e.details.role)}`,
  "member.uninvited": (e) =>
    words`${who(e)} revoked ${e.details.email ? `the invitation for ${e.details.email}` : "an open invitation"}`,
  "member.reset_issued": (e) => words`${who(e)} made a reset link for ${person(e.member)}`,
  "member.panel_limited": (e) =>
    e.grants
      ? words`${who(e)} limited the agent panel to ${people(e.grants)}`
      : words`${who(e)} opened the agent panel to all members`,
  "sign_in.succeeded": (e) => words`${who(e)} signed in ${how(e)}`,
  "sign_in.failed": (e) =>
    words`A sign-in as ${e.member ? person(e.member) : (e.details.email ?? "an unknown person")} ${how(e)} was refused: ${e.details.reason}`,
  "sign_in.ended": (e) => words`${who(e)} signed out`,
  "sign_in.password_set": (e) => words`${who(e)} set a new password${e.details.method && ` ${how(e)}`}`,
  "sign_in.linked": (e) => words`${who(e)} connected their account at ${e.details.host}`,
  "key.created": (e) =>
    words`${who(e)} created the API key “${e.details.keyName}” (${e.details.scopes?.join(", ")})`,
  "key.revoked": (e) => words`${who(e)} revoked the API key “${e.details.keyName}”`,
  "sharing.drive_created": (e) => words`${who(e)} created ${e.drive?.name && "the drive "}${name(e.drive)}`,
  "sharing.drive_deleted": (e) => words`${who(e)} deleted a drive`,
  "sharing.everyone_set": (e) =>
    e.details.role
      ? words`${who(e)} made every member ${aRole(e.details.role)} of ${name(e.drive)}`
      : words`${who(e)} stopped sharing ${name(e.drive)} with every member`,
  "sharing.granted": (e) =>
    words`${who(e)} made ${person(e.member)} ${aRole(e.details.role)} of ${name(e.drive)}`,
  "sharing.revoked": (e) =>
    e.user?.id === e.member?.id
      ? words`${who(e)} left ${name(e.drive)}`
      : words`${who(e)} removed ${person(e.member)} from ${name(e.drive)}`,
  "sharing.inherited": (e) =>
    words`${person(e.member)} became the admin of ${name(e.page ?? e.drive)} when its last admin was removed`,
  "sharing.restricted": (e) => words`${who(e)} restricted ${name(e.page)} to ${people(e.grants)}`,
  "sharing.unrestricted": did("lifted the restriction on"),
  "sharing.moved": (e) =>
    words`${who(e)} moved ${name(e.page)} from ${name(e.from)} to ${name(e.to)}, whose access it now has`,
  "sharing.disclosed": (e) =>
    e.details.verb === "read"
      ? words`${who(e)} let an agent use ${name(e.page ?? e.drive)} in a chat that has other readers`
      : words`${who(e)} let an agent write in ${name(e.page ?? e.drive)} after it had read pages with fewer readers`,
  "publishing.media_opened": (e) =>
    words`${who(e)} made version ${e.details.version} of ${name(e.page, "file")} public`,
  "publishing.media_closed": (e) =>
    words`${who(e)} ended public access to ${name(e.page, "file")}${e.details.reason && `, which ${e.details.reason}`}`,
  "publishing.study_published": (e) => words`${who(e)} published version ${e.details.version} of ${study(e)}`,
  "publishing.study_opened": (e) => words`${who(e)} let participants into ${study(e)}`,
  "publishing.study_closed": (e) => words`${who(e)} closed ${study(e)}`,
  "publishing.study_moved": (e) => words`${who(e)} changed the link to ${study(e)}`,
  "settings.provider_connected": (e) =>
    words`${who(e)} connected ${providerName(e.details.provider)} at ${e.details.host}`,
  "settings.provider_disconnected": (e) => words`${who(e)} disconnected ${providerName(e.details.provider)}`,
  "settings.model_set": (e) => words`${who(e)} set the ${e.details.use} model to ${model(e)}`,
  "settings.cap_set": capSet,
  "settings.drive_ai_set": (e) =>
    words`${who(e)} set ${name(e.drive)} to intelligence ${onOff(e.details.intelligence)}, agent ${onOff(e.details.agentEnabled)} and ${model(e)} as its model`,
  "settings.study_keys_set": (e) => words`${who(e)} changed the provider keys of ${study(e)}`,
  "settings.source_attached": (e) => words`${who(e)} attached ${source(e)} to ${name(e.drive)}`,
  "settings.source_keys_set": (e) => words`${who(e)} replaced the keys of ${source(e)} in ${name(e.drive)}`,
  "settings.source_detached": (e) => words`${who(e)} detached ${source(e)} from ${name(e.drive)}`,
  "agent.created": did("created"),
  "agent.edited": (e) =>
    e.via === "study" ? words`${who(e)} wrote in a workspace of ${study(e)}` : did("edited")(e),
  "agent.renamed": did("renamed"),
  "agent.moved": did("moved"),
  "agent.task": (e) => did(`${e.details.verb} a task in`)(e),
  "agent.labelled": did("changed the tags or description of"),
  "agent.trashed": did("trashed"),
  "agent.restored": did("restored"),
  "agent.automation": (e) => words`${who(e)} ${e.details.verb} an automation in ${name(e.drive)}`,
};

export const sentenceOf = (entry: Entry): Part[] => [...SENTENCES[entry.action](entry), "."];

export const textOfPart = (part: Part): string =>
  typeof part === "string" ? part : "person" in part ? part.person.name : part.text;
