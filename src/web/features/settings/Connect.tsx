import { useNavigate, useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { AuthScreen } from "../account/AuthScreen.tsx";
import ModelSettings from "../models/ModelSettings.tsx";

/** The step between set-up and the welcome page. */
export default function Connect(): ReactNode {
  const { page: pageId } = useSearch({ from: "/member/connect" });
  const navigate = useNavigate();
  return (
    <AuthScreen
      wide
      title="Connect a model"
      description="Agents need one to answer and to edit. Everything else works without it, and you can do this later in Settings."
    >
      <ModelSettings
        onDone={() => (pageId ? navigate({ to: "/p/$pageId", params: { pageId } }) : navigate({ to: "/" }))}
      />
    </AuthScreen>
  );
}
