/** The attributes of a field whose text the browser must not correct or complete. */
export const LITERAL_TEXT = { autocomplete: 'off', autocapitalize: 'off', spellcheck: false } as const;
