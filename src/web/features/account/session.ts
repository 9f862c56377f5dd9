import { ApiError } from "../../../shared/client.ts";
import { api } from "../../api.ts";
import { pagesWithUnsavedEdits, sendUnsavedEdits, wipeLocalCopies } from "../../editor/local-copies.ts";
import { keepSnapshot, restoreSnapshot, snapshot } from "../../offline/snapshot.ts";
import { wipeMemberStores } from "../../offline/stored.ts";
import { queryClient } from "../../queryClient.ts";
import { confirm } from "../../ui/confirm.tsx";
import { type Me, meQuery } from "./useMe.ts";

/** Names the member whose data this browser holds. Every tab watches it. */
const OWNER = "coterie.owner";
/** Set during a sign-out, so that the next load wipes the documents even if this one is cut short. */
const LEAVING = "coterie.leaving";
/** How long a server may stay silent before the copy on this device is used. */
const PATIENCE_MS = 4000;

const isSignedOut = (error: unknown): boolean => error instanceof ApiError && error.status === 401;

/** Leaves unsent edits where they are: their author gets them back on signing in again. */
function forgetMember(): void {
  localStorage.removeItem(OWNER);
  wipeMemberStores();
}

function watchSession(me: Me): void {
  keepSnapshot(({ user }) => user.id === me.user.id && localStorage.getItem(OWNER) === user.id);
  window.addEventListener("storage", () => {
    if (localStorage.getItem(OWNER) !== me.user.id) location.reload();
  });
  queryClient.getQueryCache().subscribe((event) => {
    if (event.type !== "updated" || event.action.type !== "error" || !isSignedOut(event.action.error)) return;
    forgetMember();
    location.reload();
  });
}

/** Whether someone is signed in, by the server's word or, when it cannot be reached, by this device's. */
export async function openSession(): Promise<boolean> {
  if (queryClient.getQueryData(meQuery.queryKey)) return true;
  if (localStorage.getItem(LEAVING) && !localStorage.getItem(OWNER)) {
    await wipeLocalCopies();
    localStorage.removeItem(LEAVING);
  }
  let me = snapshot.get()?.me;
  try {
    me = await api("GET /api/me", {}, { signal: me && AbortSignal.timeout(PATIENCE_MS) });
  } catch (error) {
    if (isSignedOut(error)) {
      forgetMember();
      return false;
    }
    if (!me) throw error;
  }
  if (localStorage.getItem(OWNER) !== me.user.id) wipeMemberStores();
  localStorage.setItem(OWNER, me.user.id);
  queryClient.setQueryData(meQuery.queryKey, me);
  const kept = snapshot.get();
  if (kept) restoreSnapshot(kept);
  watchSession(me);
  void sendUnsavedEdits(me.user);
  return true;
}

/** Starts the app afresh after a sign-in or a sign-out. Only a path of this site is followed. */
export function enter(path = "/"): void {
  forgetMember();
  const url = URL.parse(path, location.origin);
  location.assign(url?.origin === location.origin ? url : "/");
}

export async function signOut(): Promise<void> {
  if (pagesWithUnsavedEdits(localStorage.getItem(OWNER) ?? "").length > 0) {
    const description =
      "Some of your edits have not reached the server. Signing out removes them from this device.";
    if (!(await confirm({ title: "Discard unsaved edits?", description, action: "Sign out", danger: true })))
      return;
  }
  localStorage.setItem(LEAVING, "true");
  await api("POST /api/auth/sign-out").catch((error: unknown) => {
    if (isSignedOut(error)) return;
    localStorage.removeItem(LEAVING);
    throw error;
  });
  enter();
}
