import { type ReactNode, Suspense } from "react";
import { createStore } from "./store.ts";

const stack = createStore<{ id: number; node: ReactNode }[]>([]);
let lastId = 0;

/** Shows a dialog from an event handler: `showDialog((close) => <ShareDialog onClose={close} />)`. */
export function showDialog(render: (close: () => void) => ReactNode): void {
  const id = ++lastId;
  const node = render(() => stack.set(stack.get().filter((entry) => entry.id !== id)));
  stack.set([...stack.get(), { id, node }]);
}

export function DialogHost(): ReactNode {
  return stack.use().map(({ id, node }) => <Suspense key={id}>{node}</Suspense>);
}
