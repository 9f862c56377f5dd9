import { suiteNeeding } from "./needs.ts";

suiteNeeding(false, "TEST_POSTGRES_URL does not name a PostgreSQL server.", "server on PostgreSQL", () => {});
