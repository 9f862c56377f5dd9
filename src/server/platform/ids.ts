import { customAlphabet } from "nanoid";

/** 103 random bits in lower-case letters and digits: safe in URLs, file names and command lines. */
export const newId: () => string = customAlphabet("0123456789abcdefghijklmnopqrstuvwxyz", 20);
