import { CircleAlert, X } from "lucide-react";
import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from "react";
import { Button, IconButton } from "./Button.tsx";
import { errorMessage } from "./errorMessage.ts";
import { createStore } from "./store.ts";

interface Options {
  action?: { label: string; onClick: () => void };
  tone?: "error";
}
type Notice = Options & { id: number; message: string };

const notices = createStore<Notice[]>([]);
let lastId = 0;

export function toast(message: string, options: Options = {}): void {
  const others = notices.get().filter((notice) => notice.action || notice.message !== message);
  notices.set([...others.slice(-2), { ...options, message, id: ++lastId }]);
}

export function toastError(error: unknown): void {
  toast(errorMessage(error), { tone: "error" });
}

function dismiss(id: number): void {
  notices.set(notices.get().filter((notice) => notice.id !== id));
}

function Toast({ id, message, action, tone }: Notice): ReactNode {
  const [held, setHeld] = useState(false);
  useEffect(() => {
    if (held) return;
    const timer = setTimeout(() => dismiss(id), action || tone ? 10_000 : 4000);
    return () => clearTimeout(timer);
  }, [id, held, action, tone]);
  return (
    <div
      role="status"
      className="floating pointer-events-auto flex max-w-md items-center gap-2 py-2 pr-2 pl-3"
      onPointerEnter={() => setHeld(true)}
      onPointerLeave={() => setHeld(false)}
      onFocus={() => setHeld(true)}
      onBlur={() => setHeld(false)}
    >
      {tone && <CircleAlert aria-hidden className="text-danger" />}
      <span className="wrap-anywhere line-clamp-4 flex-1">{message}</span>
      {action && (
        <Button
          variant="soft"
          size="sm"
          onClick={() => {
            dismiss(id);
            action.onClick();
          }}
        >
          {action.label}
        </Button>
      )}
      <IconButton icon={X} label="Dismiss" size="sm" onClick={() => dismiss(id)} />
    </div>
  );
}

/** How far up the window something marked `data-keep-clear` reaches, under this stack. */
function floorUnder(stack: HTMLElement): number {
  const { left, right } = stack.getBoundingClientRect();
  const heights = [...document.querySelectorAll("[data-keep-clear]")]
    .filter((element) => getComputedStyle(element).visibility === "visible")
    .map((element) => element.getBoundingClientRect())
    .filter((box) => box.left < right && box.right > left)
    .map(({ top }) => window.innerHeight - top);
  return Math.max(0, ...heights);
}

export function Toaster(): ReactNode {
  const all = notices.use();
  const stack = useRef<HTMLDivElement>(null);
  const showing = all.length > 0;
  // A composer comes, goes and grows for many reasons, so it is followed for the seconds that a toast shows.
  useLayoutEffect(() => {
    const element = stack.current;
    if (!element || !showing) return;
    let frame = 0;
    const place = (): void => {
      element.style.bottom = `max(3rem, ${floorUnder(element) + 8}px)`;
      frame = requestAnimationFrame(place);
    };
    place();
    return () => cancelAnimationFrame(frame);
  }, [showing]);
  return (
    <div
      ref={stack}
      data-toasts
      aria-live="polite"
      className="pointer-events-none fixed right-(--clear-right) bottom-12 left-3 z-60 flex flex-col items-center gap-2"
    >
      {all.map((notice) => (
        <Toast key={notice.id} {...notice} />
      ))}
    </div>
  );
}
