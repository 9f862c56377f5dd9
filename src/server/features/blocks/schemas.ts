import { z } from "zod";
import { BlockError } from "../../../shared/blocks/types.ts";
import { toFields } from "../../../shared/blocks/values.ts";

/** A block's fields as JSON or YAML. A field that is given as null comes out empty. */
export const GivenFields = z
  .union([z.record(z.string(), z.unknown()), z.string()])
  .transform((given, zod) => {
    try {
      if (typeof given === "string") return given;
      return toFields(Object.fromEntries(Object.entries(given).map(([name, value]) => [name, value ?? ""])));
    } catch (error) {
      if (!(error instanceof BlockError)) throw error;
      zod.addIssue(error.message);
      return z.NEVER;
    }
  });

export const BlockEdit = z.object({
  id: z.string().describe("The page's."),
  title: z.string(),
  blockId: z.string(),
  version: z.string().describe("Names the text as you left it: the base of your next write."),
});
export type BlockEdit = z.infer<typeof BlockEdit>;
