import { type ReactNode, type SyntheticEvent, useState } from "react";
import type { Shown } from "../../../shared/studies/participation.ts";
import type { Props, State } from "../../../shared/studies/study.ts";
import { useVisit } from "../context.ts";
import { PROBLEM } from "../styles.ts";

type Playing = SyntheticEvent<HTMLMediaElement>;

export function Media({
  type,
  src,
  alt,
  label,
  captions,
  on,
}: Props["media"] & { on?(hook: string, data?: State): void }): ReactNode {
  const [failed, setFailed] = useState(false);
  const Player = type === "audio" ? "audio" : "video";
  const failing = (message = "It could not be loaded."): void => {
    setFailed(true);
    on?.("onError", { error_message: message });
  };
  return (
    <figure className="flex flex-col gap-2">
      {type === "image" ? (
        <img
          src={src}
          alt={alt ?? label ?? ""}
          className="max-w-full self-start rounded-lg"
          onError={() => failing()}
        />
      ) : (
        <Player
          src={src}
          controls
          playsInline
          preload="metadata"
          aria-label={alt ?? label}
          // A browser takes captions from another host only under CORS.
          crossOrigin={
            captions && new URL(captions, location.href).origin !== location.origin ? "anonymous" : undefined
          }
          className="w-full rounded-lg"
          onPlay={() => on?.("onPlay")}
          onPause={({ currentTarget }: Playing) => !currentTarget.ended && on?.("onPause")}
          onSeeked={({ currentTarget }: Playing) =>
            on?.("onSeek", { current_time: currentTarget.currentTime })
          }
          onEnded={() => on?.("onComplete")}
          onError={({ currentTarget }: Playing) => failing(currentTarget.error?.message || undefined)}
        >
          {captions && <track kind="captions" src={captions} label="Captions" default />}
        </Player>
      )}
      {label && <figcaption className="text-muted text-sm">{label}</figcaption>}
      {failed && <p className={PROBLEM}>This {type} could not be loaded. Try reloading the page.</p>}
    </figure>
  );
}

export function MediaPart({ id, hooks, props }: Shown<"media">): ReactNode {
  const { report } = useVisit();
  const on = (hook: string, data?: State): void => {
    if (hooks.includes(hook))
      report({
        type: "event",
        componentId: id,
        hook,
        data: { media_id: id, media_type: props.type, ...data },
      });
  };
  return <Media {...props} on={on} />;
}
