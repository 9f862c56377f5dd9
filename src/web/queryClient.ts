import { QueryClient } from "@tanstack/react-query";
import { ApiError } from "../shared/client.ts";

export const queryClient = new QueryClient({
  defaultOptions: {
    // A server on this machine or network answers even when the browser believes it is offline.
    queries: {
      networkMode: "always",
      refetchOnReconnect: true,
      retry: (failures, error) => failures < 1 && !(error instanceof ApiError && error.status < 500),
    },
    mutations: { networkMode: "always" },
  },
});
