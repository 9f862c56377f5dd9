import { queryOptions, type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { Output } from "../../../shared/client.ts";
import { isProviderId, type ModelChoice, mergeChoices, PROVIDER_NAMES } from "../../../shared/models.ts";
import { api } from "../../api.ts";
import { queryClient } from "../../queryClient.ts";

export type ModelStatus = Output<"GET /api/models">;
export type ProviderStatus = ModelStatus["providers"][number];

export const modelStatusQuery = queryOptions({ queryKey: ["models"], queryFn: () => api("GET /api/models") });

/** Reads the providers and their models again, without waiting for a slow provider. */
export function refreshModels(): Promise<void> {
  void queryClient.invalidateQueries({ queryKey: ["provider-models"] });
  return queryClient.invalidateQueries(modelStatusQuery);
}

export function useProviderModels(
  provider: string | null | undefined,
): UseQueryResult<Output<"GET /api/providers/{provider}/models">> {
  return useQuery({
    queryKey: ["provider-models", provider],
    queryFn: () =>
      api("GET /api/providers/{provider}/models", { provider: provider as ProviderStatus["id"] }),
    enabled: isProviderId(provider),
    staleTime: 20_000,
    retry: false,
  });
}

/** The model that these choices come to, in words. */
export function describeChoice(...choices: (ModelChoice | undefined)[]): string {
  const { aiProvider, aiModel } = mergeChoices(choices);
  if (!isProviderId(aiProvider)) return aiModel ?? "no model";
  return aiModel ? `${aiModel} (${PROVIDER_NAMES[aiProvider]})` : PROVIDER_NAMES[aiProvider];
}
