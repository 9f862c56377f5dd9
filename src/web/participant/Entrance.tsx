import { type ReactNode, useEffect, useState } from "react";
import { ApiError } from "../../shared/client.ts";
import type { Participant } from "../../shared/studies/participant.ts";
import { errorMessage } from "../ui/errorMessage.ts";
import { Spinner } from "../ui/Spinner.tsx";
import { enter } from "./entry.ts";
import { Notice } from "./Notice.tsx";
import { SignIn } from "./SignIn.tsx";
import { StudyPage } from "./StudyPage.tsx";

/** Gets the participant into their session, or says why not. */
export function Entrance(): ReactNode {
  const [restarts, setRestarts] = useState(0);
  const [me, setMe] = useState<Participant>();
  const [failure, setFailure] = useState<unknown>();
  const restart = restarts > 0;
  useEffect(() => {
    enter({ restart: restarts > 0 }).then(setMe, setFailure);
  }, [restarts]);

  if (me) {
    const again = (): void => {
      me.close();
      setMe(undefined);
      setFailure(undefined);
      setRestarts(restarts + 1);
    };
    return <StudyPage me={me} onRestart={again} />;
  }
  const status = failure instanceof ApiError ? failure.status : undefined;
  if (status === 401 && !location.hash)
    return <SignIn onSubmit={async (account) => setMe(await enter({ account, restart }))} />;
  if (status === 404)
    return (
      <Notice title="There is no study at this link">
        <p className="text-muted">Check that you have the whole link, or ask the researcher.</p>
      </Notice>
    );
  if (failure) return <Notice title={errorMessage(failure).replace(/\.$/, "")} />;
  return (
    <main role="status" className="m-auto flex animate-late items-center gap-3 text-muted">
      <Spinner /> Opening the study
    </main>
  );
}
