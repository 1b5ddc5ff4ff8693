/** The vendors that oct drives through a protocol of their own. */
export const NATIVE_VENDORS = ['claude', 'codex'] as const;
export type NativeVendor = (typeof NATIVE_VENDORS)[number];
