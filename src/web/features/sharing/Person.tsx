import type { ReactNode } from "react";
import { Avatar } from "../../ui/Avatar.tsx";
import { useMe } from "../account/useMe.ts";

export function Person({ userId, name, email }: { userId: string; name: string; email: string }): ReactNode {
  const { user } = useMe();
  return (
    <div className="flex min-w-0 flex-1 items-center gap-2.5">
      <Avatar author={{ id: userId, name }} size="lg" />
      <div className="min-w-0">
        <p className="truncate font-medium">
          {name} {userId === user.id && <span className="font-normal text-muted">(you)</span>}
        </p>
        <p className="truncate text-muted text-xs">{email}</p>
      </div>
    </div>
  );
}
