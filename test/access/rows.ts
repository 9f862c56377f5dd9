import type { KeyScope } from "../../src/server/access/actor.ts";
import { attach, imageForm } from "../support/panel.ts";
import { PASSWORD } from "../support/people.ts";
import { at, creation } from "../support/uploads.ts";
import { SECRET, type World } from "./world.ts";

/** Who may call an operation: anyone, any member, a workspace admin, a key's maker, a turn's asker, or a role. */
export type Need =
  "anyone" | "member" | "workspaceAdmin" | "maker" | "asker" | "participant" | "viewer" | "editor" | "admin";

/** Stated here by hand, so that it checks what the server derives. `session` means that no key will do. */
export type Keys = KeyScope[] | "session";

type Row = [Need, Keys, ((world: World) => object | Promise<object>)?];

const READ: Keys = ["read"];
const WRITE: Keys = ["write"];
const RUN: Keys = ["write", "agent:run"];
const DELETE: Keys = ["delete"];

const drive =
  (more = {}) =>
  (world: World) => ({ driveId: world.driveId, ...more });
const bucket =
  (more = {}) =>
  (world: World) => ({ bucketId: world.driveId, ...more });
const page =
  (
    kind: "document" | "block" | "trashed" | "list" | "file" | "chat" | "turn" | "card" | "conversation",
    more = {},
  ) =>
  async (world: World) => ({ ...(await world[kind]()), ...more });
const workspace =
  (more = {}) =>
  ({ workspaceId }: World) => ({ workspaceId, ...more });
const member =
  (more = {}) =>
  async (world: World) => ({
    workspaceId: world.workspaceId,
    driveId: world.driveId,
    userId: await world.spareMember(),
    ...more,
  });
async function question({ workspaceId, people, spareDrive }: World) {
  const driveId = await spareDrive();
  await people.admin.api("PATCH /api/drives/{driveId}", { driveId, intelligence: true, agentEnabled: true });
  await people.admin.api("POST /api/pages", { driveId, title: SECRET });
  return { workspaceId, bucketId: driveId, query: "secret" };
}
async function publicMedia({ driveId, people: { admin } }: World, path = "public.txt") {
  const { id: pageId } = await admin.api(
    "PUT /api/drives/{driveId}/files/{path}",
    { driveId, path },
    { body: "x" },
  );
  const { url } = await admin.api("PUT /api/pages/{pageId}/media", { pageId, public: true });
  return { token: url?.split("/")[4] };
}
const provider = (world: World) => ({
  provider: "openai",
  apiKey: "scripted",
  baseUrl: `${world.model.url}/v1`,
});

export const ROWS: Record<string, Row> = {
  get_status: ["anyone", []],
  sign_in: ["anyone", [], ({ owner }) => ({ email: owner.email, password: PASSWORD })],
  start_sso: ["anyone", []],
  finish_sso: ["anyone", []],
  get_link: ["anyone", [], (world) => world.invitation()],
  use_link: [
    "anyone",
    [],
    async (world) => ({ ...(await world.invitation()), name: "New", password: PASSWORD }),
  ],

  get_me: ["member", []],
  sign_out: ["member", "session"],
  update_me: ["member", "session", () => ({ name: "Renamed" })],
  change_password: ["member", "session", () => ({ currentPassword: PASSWORD, newPassword: PASSWORD })],
  list_keys: ["member", "session"],
  create_key: ["member", "session", () => ({ name: "Key", scopes: ["read"] })],
  revoke_key: ["maker", "session", (world) => world.key()],

  list_audit: ["workspaceAdmin", READ],
  export_audit: ["workspaceAdmin", READ],
  list_members: ["member", READ, workspace()],
  rename_workspace: ["workspaceAdmin", "session", workspace({ name: "Renamed" })],
  set_member_role: ["workspaceAdmin", "session", member({ role: "admin" })],
  remove_member: ["workspaceAdmin", "session", member()],
  create_reset_link: ["workspaceAdmin", "session", member()],
  list_invitations: ["workspaceAdmin", "session", workspace()],
  create_invitation: ["workspaceAdmin", "session", workspace()],
  revoke_invitation: ["workspaceAdmin", "session", (world) => world.invitation()],

  get_model_status: ["member", READ],
  list_models: ["member", READ, () => ({ provider: "compatible" })],
  set_own_model: ["member", "session", () => ({ aiProvider: null })],
  test_provider: ["workspaceAdmin", "session", () => ({ provider: "compatible" })],
  connect_provider: ["workspaceAdmin", "session", provider],
  disconnect_provider: ["workspaceAdmin", "session", provider],
  set_library_model: ["workspaceAdmin", "session", () => ({ use: "vision", aiProvider: null })],
  set_server_model: ["workspaceAdmin", "session", () => ({ aiProvider: null })],

  get_usage: ["member", READ],
  set_token_cap: ["workspaceAdmin", "session", () => ({ scope: "workspace", tokens: null })],
  remove_token_cap: ["workspaceAdmin", "session", () => ({ scope: "workspace" })],

  list_drives: ["member", READ],
  create_drive: ["member", WRITE, () => ({ name: "New" })],
  get_drive: ["viewer", READ, drive()],
  update_drive: ["admin", WRITE, drive({ intelligence: true })],
  delete_drive: ["admin", DELETE, async (world) => ({ driveId: await world.spareDrive() })],
  list_drive_members: ["viewer", READ, drive()],
  set_drive_member: ["admin", WRITE, member({ role: "viewer" })],
  remove_drive_member: ["admin", WRITE, member()],

  list_files: ["viewer", READ, bucket()],
  get_totals: ["viewer", READ, bucket({ query: "secret", groupBy: "folder" })],
  get_bucket_usage: ["viewer", READ, bucket()],
  ask_bucket: ["viewer", ["agent:run"], question],
  ask_bucket_in_session: ["viewer", ["agent:run"], question],
  get_file: ["viewer", READ, async (world) => ({ fileId: (await world.file()).pageId })],
  get_files_metadata: ["viewer", READ, async (world) => ({ fileIds: [(await world.file()).pageId] })],
  update_files: [
    "editor",
    WRITE,
    async (world) => ({ fileIds: [(await world.file()).pageId], addTags: ["new"] }),
  ],
  list_suggestions: ["viewer", READ, bucket()],
  apply_suggestion: ["editor", DELETE, (world) => world.suggestion()],
  dismiss_suggestion: ["viewer", WRITE, (world) => world.suggestion()],
  list_automations: ["viewer", READ, async (world) => ({ bucketId: (await world.automation()).bucketId })],
  preview_automation: ["viewer", READ, bucket({ query: "secret" })],
  create_automation: [
    "editor",
    WRITE,
    bucket({ name: "New", query: "", action: { type: "tag", tags: ["new"] }, enabled: false }),
  ],
  update_automation: [
    "editor",
    WRITE,
    async (world) => ({ automationId: (await world.automation()).id, name: "New" }),
  ],
  delete_automation: ["editor", DELETE, async (world) => ({ automationId: (await world.automation()).id })],
  list_automation_runs: ["viewer", READ, async (world) => ({ automationId: (await world.automation()).id })],
  list_tags: ["viewer", READ, bucket()],
  get_thumbnail: ["viewer", READ, (world) => world.image()],
  get_indexing: ["viewer", READ, bucket()],
  retry_indexing: ["editor", WRITE, bucket()],

  watch_tree: ["member", READ],
  list_pages: ["viewer", READ, drive()],
  list_trash: ["viewer", READ, drive()],
  create_page: [
    "editor",
    WRITE,
    async (world) => ({ driveId: world.driveId, parentId: (await world.document()).pageId, title: "New" }),
  ],
  show_page: ["viewer", READ, page("document")],
  read_page: ["viewer", READ, page("document")],
  edit_page: ["editor", WRITE, page("document", { content: "New" })],
  update_page: ["editor", WRITE, page("document", { content: "New" })],
  replace_lines: ["editor", WRITE, page("document", { startLine: 1, content: "New" })],
  rename_page: ["editor", WRITE, page("document", { title: "New" })],
  move_page: [
    "editor",
    WRITE,
    async (world) => ({ ...(await world.document()), parentId: (await world.document()).pageId }),
  ],
  trash: ["editor", DELETE, page("document")],
  delete_page: ["editor", DELETE, page("document")],
  restore: ["editor", WRITE, page("trashed")],
  trash_files: ["editor", DELETE, async (world) => ({ fileIds: [(await world.file()).pageId] })],
  move_files: [
    "editor",
    WRITE,
    async (world) => ({ fileIds: [(await world.file()).pageId], parentId: (await world.document()).pageId }),
  ],
  restore_files: ["editor", WRITE, async (world) => ({ fileIds: [(await world.trashed()).pageId] })],
  erase_page: ["admin", DELETE, page("trashed")],
  get_page_access: ["viewer", READ, page("document")],
  set_page_access: ["admin", WRITE, page("document", { restricted: true })],

  get_page: ["viewer", READ, page("block")],
  run_page: ["viewer", READ, page("block")],
  add_page_block: ["editor", WRITE, page("document", { block: { type: "query" } })],
  update_page_block: ["editor", WRITE, page("block", { block: { title: "New" } })],
  delete_page_block: ["editor", DELETE, page("block")],

  list_versions: ["viewer", READ, page("document")],
  get_version: ["viewer", READ, page("document", { number: 1 })],
  restore_version: ["editor", WRITE, page("document", { number: 0 })],
  get_authorship: ["viewer", READ, page("document")],

  list_tasks: ["viewer", READ, page("list")],
  create_task: ["editor", WRITE, page("list", { title: "New" })],
  update_task: ["editor", WRITE, page("list", { status: "done" })],
  delete_task: ["editor", DELETE, page("list")],

  enter_study: ["anyone", [], (world) => world.participant()],
  get_embed: ["participant", []],
  get_view: ["participant", []],
  act: ["participant", []],
  say: ["participant", []],
  start_test_run: [
    "editor",
    ["read", "write"],
    async (world) => ({ ...(await world.study()), kind: "preview", participants: 1 }),
  ],
  monitor_study: ["editor", READ, (world) => world.study()],
  list_study_sessions: ["editor", READ, (world) => world.participant()],
  list_study_groups: ["editor", READ, (world) => world.study()],
  list_study_places: [
    "editor",
    READ,
    (world) => world.participant().then(({ studyId, participant }) => ({ studyId, ownerId: participant })),
  ],
  watch_study: ["editor", READ, (world) => world.study()],
  set_media: ["editor", ["read", "write"], page("file", { public: true })],
  list_media: [
    "viewer",
    READ,
    async (world) => (await publicMedia(world, SECRET)) && { driveId: world.driveId },
  ],
  load_media: ["anyone", [], publicMedia],
  export_study: ["editor", READ, (world) => world.study()],
  delete_participant: ["editor", DELETE, (world) => world.participant()],
  get_study_schema: ["anyone", []],
  list_studies: ["member", READ, async (world) => (await world.study()) && {}],
  lint_study: ["viewer", READ, (world) => world.study()],
  upload_study: ["editor", WRITE, drive({ source: "pages: [{ id: only, end: true }]" })],
  get_study: ["viewer", READ, (world) => world.study()],
  publish_study: ["editor", WRITE, (world) => world.study()],
  update_study: ["editor", WRITE, async (world) => ({ ...(await world.study()), open: false })],
  delete_study: ["editor", DELETE, (world) => world.study()],

  search_pages: ["member", READ, () => ({ q: "secret" })],
  search: ["viewer", READ, drive({ query: "secret" })],
  regex_search: ["viewer", READ, drive({ pattern: "secre." })],
  glob_search: ["viewer", READ, drive({ pattern: "**" })],
  multi_drive_search: ["member", READ, () => ({ searchQuery: "secret" })],

  put_file: ["editor", WRITE, drive({ path: "new.txt", bytes: "text" })],
  put_folder: ["editor", WRITE, drive({ path: "New" })],
  attach_file: ["editor", WRITE, page("document", { name: "new.txt", bytes: "text" })],
  look_up_files: ["viewer", READ, drive({ paths: ["new.txt"] })],
  list_file_versions: ["viewer", READ, page("file")],
  restore_file_version: ["editor", WRITE, page("file", { version: 1 })],
  describe_uploads: ["anyone", []],
  create_upload: [
    "editor",
    WRITE,
    ({ driveId }) => ({ headers: creation(4, { driveId, filename: "new.txt" }) }),
  ],
  list_uploads: ["member", WRITE],
  get_upload: ["maker", WRITE, (world) => world.upload()],
  continue_upload: [
    "maker",
    WRITE,
    async (world) => ({ ...(await world.upload()), bytes: "text", headers: at(0) }),
  ],
  override_upload: [
    "maker",
    WRITE,
    async (world) => ({ ...(await world.upload()), bytes: "text", headers: at(0) }),
  ],
  cancel_upload: ["maker", WRITE, (world) => world.upload()],
  attach_source: ["workspaceAdmin", "session", (world) => world.attachable()],
  list_sources: ["workspaceAdmin", "session", (world) => world.source()],
  scan_source: ["workspaceAdmin", "session", (world) => world.source()],
  detach_source: ["workspaceAdmin", "session", (world) => world.source()],
  download_file: ["viewer", READ, page("file")],
  import_zip: ["editor", WRITE, async (world) => ({ driveId: world.driveId, bytes: await world.zip() })],
  list_imports: ["member", READ],
  download_pages: [
    "viewer",
    READ,
    async (world) => ({ driveId: world.driveId, bytes: `pageIds=${(await world.file()).pageId}` }),
  ],
  export_zip: ["viewer", READ, drive()],

  get_agent_config: ["viewer", READ, page("chat")],
  update_agent_config: ["editor", WRITE, page("chat", { role: "WRITER" })],
  get_agent_view: ["editor", READ, page("chat")],
  list_agent_tools: ["member", READ],
  list_agents: ["viewer", READ, drive()],
  multi_drive_list_agents: ["member", READ],
  ask_agent: [
    "viewer",
    ["read", "agent:run"],
    async (world) => ({ agentId: (await world.chat()).pageId, question: "Well?" }),
  ],

  list_turns: ["viewer", READ, page("turn")],
  list_messages: ["viewer", READ, page("turn")],
  list_threads: ["viewer", READ, page("turn")],
  watch_conversation: ["viewer", READ, page("turn")],
  get_change: ["viewer", READ, page("turn", { index: 0 })],
  send_message: ["editor", RUN, page("chat", { content: "Hello" })],
  announce_typing: ["editor", RUN, page("chat")],
  start_thread: ["editor", RUN, page("turn")],
  stop_run: ["editor", RUN, page("turn")],
  retry_run: ["editor", RUN, page("turn")],
  undo_run: ["editor", RUN, page("turn")],
  get_panel_access: ["member", READ, workspace()],
  set_panel_access: ["workspaceAdmin", "session", workspace({ memberIds: null })],
  list_conversations: ["member", READ, page("conversation")],
  create_conversation: ["viewer", RUN, page("conversation")],
  list_mentions: ["viewer", READ, page("conversation")],
  get_conversation: ["maker", READ, page("conversation")],
  update_conversation: ["maker", RUN, page("conversation", { title: "Renamed" })],
  delete_conversation: ["maker", ["delete", "agent:run"], page("conversation")],
  send_panel_message: ["maker", RUN, page("conversation", { content: "Hello" })],
  list_panel_turns: ["maker", READ, page("conversation")],
  watch_panel_conversation: ["maker", READ, page("conversation")],
  add_attachment: [
    "maker",
    RUN,
    async (world) => {
      const { workspaceId, conversationId } = await world.conversation();
      return { workspaceId, bytes: await imageForm(conversationId) };
    },
  ],
  get_attachment: [
    "maker",
    READ,
    async (world) => {
      const chat = await world.conversation();
      return { ...chat, attachmentId: (await attach(world.people.admin, chat)).id };
    },
  ],
  confirm_run: ["asker", RUN, page("card", { approve: false })],
};
