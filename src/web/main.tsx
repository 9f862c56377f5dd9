import { QueryClientProvider } from "@tanstack/react-query";
import { RouterProvider } from "@tanstack/react-router";
import { Tooltip } from "radix-ui";
import { createRoot } from "react-dom/client";
import { applyTheme } from "./features/account/theme.ts";
import { queryClient } from "./queryClient.ts";
import { router } from "./router.tsx";
import { Toaster } from "./ui/toast.tsx";

applyTheme();
createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={queryClient}>
    <Tooltip.Provider delayDuration={500}>
      <RouterProvider router={router} />
      <Toaster />
    </Tooltip.Provider>
  </QueryClientProvider>,
);

// Browsers offer service workers only over HTTPS and on localhost.
window.addEventListener("load", () => navigator.serviceWorker?.register("/sw.js"));
