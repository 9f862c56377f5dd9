import { createStore } from "./store.ts";

// Tailwind's `md` breakpoint.
const query = matchMedia("(width < 48rem)");
const phone = createStore(query.matches);
query.addEventListener("change", () => phone.set(query.matches));

/** Whether the window is too narrow for a sidebar or two panes. */
export const usePhone = phone.use;
