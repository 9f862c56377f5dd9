import { QueryClientProvider } from "@tanstack/react-query";
import { Tooltip } from "radix-ui";
import { createRoot } from "react-dom/client";
import { queryClient } from "./queryClient.ts";
import { DialogHost } from "./ui/dialogs.tsx";
import { Toaster } from "./ui/toast.tsx";

createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={queryClient}>
    <Tooltip.Provider delayDuration={500}>
      <DialogHost />
      <Toaster />
    </Tooltip.Provider>
  </QueryClientProvider>,
);
