/** Line endings become LF on the way in. */
export const normalizeText = (text: string): string => text.replace(/\r\n?/g, "\n");
