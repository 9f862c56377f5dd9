import { type ReactNode, useEffect, useState } from "react";
import type { Awareness } from "y-protocols/awareness";
import { othersHere, type Person } from "../../editor/sync/people.ts";
import { Avatar } from "../../ui/Avatar.tsx";
import { useMe } from "../account/useMe.ts";

const SHOWN = 4;

export function PeopleHere({ awareness }: { awareness: Awareness }): ReactNode {
  const myId = useMe().user.id;
  const [people, setPeople] = useState<Person[]>([]);

  useEffect(() => {
    let shown = "";
    // Most changes only move a cursor.
    const read = (): void => {
      const others = othersHere(awareness, myId);
      const key = JSON.stringify(others);
      if (key !== shown) setPeople(others);
      shown = key;
    };
    read();
    awareness.on("change", read);
    return () => awareness.off("change", read);
  }, [awareness, myId]);

  if (people.length === 0) return null;
  const rest = people.slice(SHOWN);
  return (
    <ul aria-label="Also here" className="flex items-center -space-x-1 px-1">
      {people.slice(0, SHOWN).map((person) => (
        <li key={person.id} title={person.name} className="flex">
          <Avatar author={person} className="ring-2 ring-canvas" />
        </li>
      ))}
      {rest.length > 0 && (
        <li title={rest.map(({ name }) => name).join(", ")} className="pl-2 text-muted text-xs">
          +{rest.length}
        </li>
      )}
    </ul>
  );
}
