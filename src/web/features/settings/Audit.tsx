import { useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import {
  Download,
  Globe,
  KeyRound,
  Lock,
  LogIn,
  type LucideIcon,
  ScrollText,
  Settings2,
  Share2,
  Sparkles,
  Users,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import type { AuditEntry, AuditTopic } from "../../../shared/audit.ts";
import { type Part, sentenceOf } from "../../../shared/audit-sentences.ts";
import type { Input as ApiInput } from "../../../shared/client.ts";
import { api } from "../../api.ts";
import { Button, buttonClass } from "../../ui/Button.tsx";
import { Field, Input, Select } from "../../ui/Field.tsx";
import { RelativeTime } from "../../ui/RelativeTime.tsx";
import { Section } from "../../ui/Section.tsx";
import { EmptyState, ErrorState, FormError, LoadingState } from "../../ui/states.tsx";
import { useWorkspace } from "../account/useMe.ts";
import { PageLink } from "../pages/navigation.tsx";
import { useMembers } from "../sharing/members.ts";

const TOPICS: Record<AuditTopic, { label: string; icon: LucideIcon }> = {
  member: { label: "Members", icon: Users },
  sign_in: { label: "Sign-ins", icon: LogIn },
  key: { label: "API keys", icon: KeyRound },
  sharing: { label: "Sharing", icon: Share2 },
  publishing: { label: "Publishing", icon: Globe },
  settings: { label: "Models and sources", icon: Settings2 },
  agent: { label: "Agents' writes", icon: Sparkles },
};
const STEP = 50;

type Filters = Pick<ApiInput<"GET /api/audit">, "topic" | "userId" | "since" | "until">;

/** Midnight in the reader's time zone, `days` after the start of a date field's day. */
function midnight(day: string, days: number): string | undefined {
  if (!/^\d{4}-/.test(day)) return undefined;
  const time = new Date(`${day}T00:00`);
  time.setDate(time.getDate() + days);
  return time.toISOString();
}

function Words({ part }: { part: Part }): ReactNode {
  if (typeof part === "string") return part;
  if ("person" in part)
    return (
      <bdi title={part.person.email} className="font-medium">
        {part.person.name}
      </bdi>
    );
  const { id, kind } = part.named;
  const text = <bdi className="font-medium">{part.text}</bdi>;
  if (kind === "automation") return text;
  return kind === "page" ? (
    <PageLink pageId={id} className="hover:underline">
      {text}
    </PageLink>
  ) : (
    <Link to="/d/$driveId" params={{ driveId: id }} className="hover:underline">
      {text}
    </Link>
  );
}

function Row({ entry }: { entry: AuditEntry }): ReactNode {
  const Icon = TOPICS[entry.action.split(".")[0] as AuditTopic].icon;
  return (
    <li className="flex gap-2.5 px-3 py-2.5">
      <Icon
        aria-hidden
        className={`mt-0.5 shrink-0 ${entry.action === "sign_in.failed" ? "text-danger" : "text-muted"}`}
      />
      <div className="flex min-w-0 flex-1 justify-between gap-x-4 max-sm:flex-col">
        <p className="wrap-anywhere">
          {sentenceOf(entry).map((part, index) => (
            <Words key={index} part={part} />
          ))}
        </p>
        <RelativeTime at={entry.at} className="shrink-0 pt-0.5 text-muted text-xs" />
      </div>
    </li>
  );
}

function Entries({ filters }: { filters: Filters }): ReactNode {
  const log = useInfiniteQuery({
    queryKey: ["audit", filters],
    queryFn: ({ pageParam }) => api("GET /api/audit", { ...filters, cursor: pageParam, limit: STEP }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (last) => last.nextCursor,
    gcTime: 0,
  });
  if (!log.data) return log.error ? <ErrorState error={log.error} onRetry={log.refetch} /> : <LoadingState />;
  const entries = log.data.pages.flatMap(({ items }) => items);
  if (entries.length === 0)
    return (
      <EmptyState
        icon={ScrollText}
        title="No entries"
        description="Nothing in the log matches these filters."
      />
    );
  return (
    <div className="flex flex-col gap-3">
      <ul aria-label="Entries" className="divide-y rounded-lg border">
        {entries.map((entry) => (
          <Row key={entry.id} entry={entry} />
        ))}
      </ul>
      <FormError error={log.error} />
      {log.hasNextPage && (
        <Button className="self-start" busy={log.isFetchingNextPage} onClick={() => log.fetchNextPage()}>
          Show older
        </Button>
      )}
    </div>
  );
}

function Log(): ReactNode {
  const members = useMembers().data ?? [];
  const [filters, setFilters] = useState<Filters>({});
  const set = (name: keyof Filters, value: string | undefined): void =>
    setFilters({ ...filters, [name]: value || undefined });
  const query = new URLSearchParams(Object.entries(filters).filter(([, value]) => value));
  return (
    <Section
      title="Audit log"
      description="Changes of access, and what agents wrote."
      action={
        <a href={`/api/audit/export?${query}`} download className={buttonClass()}>
          <Download aria-hidden /> Export CSV
        </a>
      }
    >
      <div className="mb-4 grid grid-cols-2 gap-3 sm:grid-cols-4">
        <Field label="Topic">
          <Select onChange={({ target }) => set("topic", target.value)}>
            <option value="">Everything</option>
            {Object.entries(TOPICS).map(([topic, { label }]) => (
              <option key={topic} value={topic}>
                {label}
              </option>
            ))}
          </Select>
        </Field>
        <Field label="Done by">
          <Select onChange={({ target }) => set("userId", target.value)}>
            <option value="">Anyone</option>
            {members.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </Select>
        </Field>
        <Field label="First day">
          <Input type="date" onChange={({ target }) => set("since", midnight(target.value, 0))} />
        </Field>
        <Field label="Last day">
          <Input type="date" onChange={({ target }) => set("until", midnight(target.value, 1))} />
        </Field>
      </div>
      <Entries filters={filters} />
    </Section>
  );
}

export default function Audit(): ReactNode {
  if (useWorkspace().role === "admin") return <Log />;
  return (
    <EmptyState
      icon={Lock}
      title="The audit log is for admins"
      description="It records changes of access, and what agents wrote. It names no drive or page that its reader cannot open."
    />
  );
}
