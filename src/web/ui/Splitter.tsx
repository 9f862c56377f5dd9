import { type ReactNode, useRef } from "react";

const KEY_STEP = 24;

interface Props {
  label: string;
  /** The width, in pixels, of the pane that it resizes. */
  value: number;
  min: number;
  max: number;
  /** Which side of it that pane is on. */
  pane: "left" | "right";
  onChange: (width: number) => void;
}

/** The line between two panes, moved by dragging or with the arrow keys. */
export function Splitter({ label, value, min, max, pane, onChange }: Props): ReactNode {
  const start = useRef({ x: 0, value });
  const resize = (from: number, moved: number): void =>
    onChange(Math.round(Math.max(min, Math.min(max, from + (pane === "left" ? moved : -moved)))));
  return (
    // biome-ignore lint/a11y/useSemanticElements: an <hr> cannot draw the wider handle
    <div
      role="separator"
      tabIndex={0}
      aria-label={label}
      aria-orientation="vertical"
      aria-valuenow={value}
      aria-valuemin={min}
      aria-valuemax={max}
      className="relative z-10 w-px shrink-0 cursor-col-resize touch-none select-none bg-line outline-offset-0 after:absolute after:-inset-x-1 after:inset-y-0 hover:bg-accent"
      onPointerDown={(event) => {
        start.current = { x: event.clientX, value };
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={({ currentTarget, pointerId, clientX }) => {
        if (currentTarget.hasPointerCapture(pointerId))
          resize(start.current.value, clientX - start.current.x);
      }}
      onKeyDown={({ key }) => {
        if (key === "ArrowLeft") resize(value, -KEY_STEP);
        if (key === "ArrowRight") resize(value, KEY_STEP);
      }}
    />
  );
}
