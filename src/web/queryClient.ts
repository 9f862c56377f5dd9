import { QueryClient } from "@tanstack/react-query";
import { ApiError } from "../shared/client.ts";
import { isOutage, OUTAGE_RETRY_MS } from "../shared/outages.ts";

export const queryClient = new QueryClient({
  defaultOptions: {
    // A server on this machine or network answers even when the browser believes it is offline.
    queries: {
      networkMode: "always",
      refetchOnReconnect: true,
      refetchInterval: ({ state }) => isOutage(state.error) && OUTAGE_RETRY_MS,
      retry: (failures, error) => failures < 1 && !(error instanceof ApiError && error.status < 500),
    },
    mutations: { networkMode: "always" },
  },
});
