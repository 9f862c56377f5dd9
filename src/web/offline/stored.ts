import { createStore, type Store } from "../ui/store.ts";

const MEMBER_PREFIX = "coterie.member.";
const rereads = new Map<string | null, () => void>();

// Each tab adds to what the others have stored, rather than writing over it.
window.addEventListener("storage", ({ key }) => rereads.get(key)?.());

function stored<T>(key: string, initial: T): Store<T> {
  const read = (): T => JSON.parse(localStorage.getItem(key) ?? "null") ?? initial;
  const store = createStore(read());
  if (key.startsWith(MEMBER_PREFIX)) rereads.set(key, () => store.set(read()));
  return {
    ...store,
    set(value) {
      store.set(value);
      localStorage.setItem(key, JSON.stringify(value));
    },
  };
}

/** A preference of this browser, whoever is signed in. */
export function deviceStore<T>(name: string, initial: T): Store<T> {
  return stored(`coterie.device.${name}`, initial);
}

/** Something of the signed-in member's that outlasts a reload, but not their session. */
export function memberStore<T>(name: string, initial: T): Store<T> {
  return stored(MEMBER_PREFIX + name, initial);
}

export function wipeMemberStores(): void {
  for (const key of Object.keys(localStorage))
    if (key.startsWith(MEMBER_PREFIX)) localStorage.removeItem(key);
  for (const reread of rereads.values()) reread();
}
