/** How a tool call is put into words for people: "Waiting to read", "Reading", "Read". */
export type Wording = [action: Action, plain: string, doing: string, done: string];
export type Action =
  "read" | "list" | "search" | "create" | "edit" | "move" | "restore" | "trash" | "ask" | "check" | "use";

const READ: Wording = ["read", "read", "Reading", "Read"];
const SEARCH: Wording = ["search", "search for", "Searching for", "Searched for"];
const EDIT: Wording = ["edit", "edit", "Editing", "Edited"];
const MOVE: Wording = ["move", "move", "Moving", "Moved"];
const TRASH: Wording = ["trash", "trash", "Trashing", "Trashed"];
const CREATE: Wording = ["create", "create", "Creating", "Created"];
const DELETE: Wording = ["trash", "delete", "Deleting", "Deleted"];
const RESTORE: Wording = ["restore", "restore", "Restoring", "Restored"];
const LIST: Wording = ["list", "list", "Listing", "Listed"];
const ADD: Wording = ["create", "add", "Adding", "Added"];
const CHECK: Wording = ["check", "check", "Checking", "Checked"];

const of = ([action, plain, doing, done]: Wording, what: string): Wording => [
  action,
  `${plain} ${what}`,
  `${doing} ${what}`,
  `${done} ${what}`,
];

const WORDING: Record<string, Wording> = {
  read_page: READ,
  get_page: READ,
  get_file: READ,
  get_files_metadata: of(READ, "the files' details"),
  get_bucket_usage: of(CHECK, "the bucket's usage"),
  list_pages: of(LIST, "pages"),
  list_drives: of(LIST, "drives"),
  list_trash: of(LIST, "the trash"),
  list_tags: of(LIST, "tags"),
  list_agents: of(LIST, "agents"),
  list_suggestions: of(LIST, "suggestions"),
  list_automations: of(LIST, "automations"),
  list_automation_runs: of(LIST, "an automation's runs"),
  multi_drive_list_agents: of(LIST, "agents"),
  search: SEARCH,
  regex_search: SEARCH,
  glob_search: SEARCH,
  multi_drive_search: SEARCH,
  plan_page: ["check", "plan", "Planning", "Planned"],
  create_page: CREATE,
  create_automation: of(CREATE, "an automation"),
  update_page: EDIT,
  replace_lines: EDIT,
  update_files: of(EDIT, "files' tags or description"),
  update_automation: of(EDIT, "an automation"),
  add_page_block: of(ADD, "a block to"),
  update_page_block: ["edit", "change a block in", "Changing a block in", "Changed a block in"],
  delete_page_block: ["trash", "remove a block from", "Removing a block from", "Removed a block from"],
  run_page: of(CHECK, "the blocks of"),
  rename_page: ["edit", "rename", "Renaming", "Renamed"],
  move_page: MOVE,
  move_files: of(MOVE, "files"),
  restore: RESTORE,
  restore_files: of(RESTORE, "files"),
  trash: TRASH,
  trash_files: of(TRASH, "files"),
  delete_page: DELETE,
  delete_automation: of(DELETE, "an automation"),
  apply_suggestion: ["check", "apply a suggestion", "Applying a suggestion", "Applied a suggestion"],
  ask_agent: ["ask", "ask", "Asking", "Asked"],
};

/** The first of these fields that holds text, in a tool's input or output. */
export function textIn(value: unknown, ...names: string[]): string | undefined {
  const fields: Record<string, unknown> = Object(value);
  return names.map((name) => fields[name]).find((field) => typeof field === "string");
}

export function wordingOf(name: string, input: unknown): Wording {
  if (name === "list_files") return textIn(input, "query") ? SEARCH : of(LIST, "files");
  // It adds a task as well as changing one, and its subject is the list.
  if (name === "update_task") {
    const title = textIn(input, "title");
    const task = title ? `“${title}”` : "a task";
    return textIn(input, "taskId")
      ? of(["check", "update", "Updating", "Updated"], `${task} in`)
      : of(["check", "add", "Adding", "Added"], `${task} to`);
  }
  return Object.hasOwn(WORDING, name) && WORDING[name]
    ? WORDING[name]
    : of(["use", "use", "Using", "Used"], name.replaceAll("_", " "));
}

/** What a call is about, in words; undefined if that is its `page`, or nothing. */
export function subjectOf(call: { name: string; input?: unknown; page?: unknown }): string | undefined {
  const { name, input, page } = call;
  const words =
    (name.includes("block") ? undefined : textIn(input, "query", "searchQuery", "pattern")) ??
    (page || /task|block/.test(name) ? undefined : textIn(input, "title"));
  if (words) return `“${words}”`;
  if (page) return undefined;
  if (textIn(input, "fileId")) return "a file";
  return textIn(input, "pageId") ? "a page" : textIn(input, "agentId") && "an agent";
}

/** One line for a call that is running. */
export const statusLine = (call: { name: string; input?: unknown; page?: { title: string } }): string =>
  [wordingOf(call.name, call.input)[2], subjectOf(call) ?? call.page?.title].filter(Boolean).join(" ");
