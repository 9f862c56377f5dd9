import { createStore, type Store } from "../ui/store.ts";

const MEMBER_PREFIX = "coterie.member.";
const resets: (() => void)[] = [];

function stored<T>(key: string, initial: T): Store<T> {
  const saved = localStorage.getItem(key);
  const store = createStore<T>(saved === null ? initial : JSON.parse(saved));
  if (key.startsWith(MEMBER_PREFIX)) resets.push(() => store.set(initial));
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
  for (const reset of resets) reset();
  for (const key of Object.keys(localStorage))
    if (key.startsWith(MEMBER_PREFIX)) localStorage.removeItem(key);
}
