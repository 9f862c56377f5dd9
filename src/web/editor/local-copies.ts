/**
 * This device's copies of documents: an IndexedDB database each, and notes in localStorage that
 * start with the same name. This file loads with the app, so it imports no part of the editor.
 */
const PREFIX = "coterie-copy:";
const UNSAVED = ":unsaved:";

export const copyName = (userId: string, pageId: string): string => `${PREFIX}${userId}:${pageId}`;

/** Each visit to a document keeps its own note of unsaved edits, so tabs do not overwrite each other's. */
export const unsavedPrefix = (name: string): string => name + UNSAVED;

export function notesUnder(prefix: string): string[] {
  return Object.keys(localStorage).filter((key) => key.startsWith(prefix));
}

export async function dropCopy(name: string): Promise<void> {
  for (const key of notesUnder(`${name}:`)) localStorage.removeItem(key);
  await new Promise((resolve) => {
    const request = indexedDB.deleteDatabase(name);
    request.onsuccess = resolve;
    request.onerror = resolve;
  });
}

/** The pages in which this member has edits that are only on this device. */
export function pagesWithUnsavedEdits(userId: string): string[] {
  const notes = notesUnder(copyName(userId, "")).filter((key) => key.includes(UNSAVED));
  return [...new Set(notes.map((key) => key.split(":")[2] ?? ""))];
}

/** Sends edits left by earlier visits, without waiting for their pages to be opened. */
export async function sendUnsavedEdits(user: { id: string; name: string }): Promise<void> {
  const pageIds = pagesWithUnsavedEdits(user.id);
  if (pageIds.length === 0) return;
  const { holdSession } = await import("./sync/sessions.ts");
  for (const pageId of pageIds) holdSession(user, pageId).release();
}

/** For a page that the server no longer shows. A copy with unsaved edits is offered before it goes. */
export async function forgetLostPage(user: { id: string; name: string }, pageId: string): Promise<void> {
  if (!pagesWithUnsavedEdits(user.id).includes(pageId)) return dropCopy(copyName(user.id, pageId));
  const { holdSession } = await import("./sync/sessions.ts");
  const { session, release } = holdSession(user, pageId);
  await session.lose();
  release();
}

/** Removes every copy, unsaved edits included. For sign-out. */
export async function wipeLocalCopies(): Promise<void> {
  for (const key of notesUnder(PREFIX)) localStorage.removeItem(key);
  const databases = await indexedDB.databases();
  await Promise.all(databases.map(({ name }) => name?.startsWith(PREFIX) && dropCopy(name)));
}
