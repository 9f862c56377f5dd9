import { createClient } from "../shared/client.ts";

export const api = createClient({ url: "" });
