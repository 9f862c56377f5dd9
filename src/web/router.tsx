import {
  createRootRoute,
  createRoute,
  createRouter,
  lazyRouteComponent,
  Outlet,
  redirect,
} from "@tanstack/react-router";
import { Join } from "./features/account/Join.tsx";
import { SignIn } from "./features/account/SignIn.tsx";
import { openSession } from "./features/account/session.ts";
import { DriveView } from "./features/drives/DriveView.tsx";
import { Home } from "./features/drives/Home.tsx";
import { TrashView } from "./features/drives/TrashView.tsx";
import { SplitView } from "./features/pages/SplitView.tsx";
import { Crashed, NotFound } from "./layout/fallbacks.tsx";
import { Layout } from "./layout/Layout.tsx";
import { DialogHost } from "./ui/dialogs.tsx";
import { LoadingState } from "./ui/states.tsx";

const text = (value: unknown): string | undefined => (typeof value === "string" && value ? value : undefined);
const signingIn = (search: Record<string, unknown>): { next?: string; problem?: string } => ({
  next: text(search.next),
  problem: text(search.problem),
});

const root = createRootRoute({
  component: () => (
    <>
      <Outlet />
      <DialogHost />
    </>
  ),
});

const member = createRoute({
  getParentRoute: () => root,
  id: "member",
  beforeLoad: async ({ location: { href } }): Promise<void> => {
    if (!(await openSession()))
      throw redirect({ to: "/sign-in", search: { next: href === "/" ? undefined : href } });
  },
});

const layout = createRoute({ getParentRoute: () => member, id: "layout", component: Layout });
const inLayout = { getParentRoute: () => layout };
const Settings = lazyRouteComponent(() => import("./features/settings/Settings.tsx"));

const routeTree = root.addChildren([
  createRoute({ getParentRoute: () => root, path: "sign-in", validateSearch: signingIn, component: SignIn }),
  createRoute({
    getParentRoute: () => root,
    path: "join/$token",
    validateSearch: signingIn,
    component: Join,
  }),
  member.addChildren([
    createRoute({
      getParentRoute: () => member,
      path: "connect",
      validateSearch: (search): { page?: string } => ({ page: text(search.page) }),
      component: lazyRouteComponent(() => import("./features/settings/Connect.tsx")),
    }),
    layout.addChildren([
      createRoute({ ...inLayout, path: "/", component: Home }),
      createRoute({
        ...inLayout,
        path: "p/$pageId",
        validateSearch: (search): { beside?: string; q?: string } => ({
          beside: text(search.beside),
          q: text(search.q),
        }),
        component: SplitView,
      }),
      createRoute({
        ...inLayout,
        path: "d/$driveId",
        validateSearch: (search): { q?: string; tab?: string } => ({
          q: text(search.q),
          tab: text(search.tab),
        }),
        component: DriveView,
      }),
      createRoute({ ...inLayout, path: "d/$driveId/trash", component: TrashView }),
      createRoute({ ...inLayout, path: "settings", component: Settings }),
      createRoute({ ...inLayout, path: "settings/$section", component: Settings }),
    ]),
  ]),
]);

export const router = createRouter({
  routeTree,
  // The default reads values as JSON, which would turn an id such as 12e45 into a number.
  parseSearch: (search) => Object.fromEntries(new URLSearchParams(search)),
  stringifySearch: (search) => {
    const query = `${new URLSearchParams(Object.entries(search).filter(([, value]) => value !== undefined))}`;
    return query && `?${query}`;
  },
  defaultErrorComponent: Crashed,
  defaultNotFoundComponent: () => <NotFound />,
  defaultPendingComponent: () => <LoadingState />,
  defaultPendingMinMs: 0,
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}
