import { readStored, writeStored } from './storage.js';

export function applyTheme(): void {
  document.documentElement.style.colorScheme = readStored<string>('theme') ?? '';
}

/** Switches between light and dark. Switching back to the system's theme makes the page follow the system again. */
export function switchTheme(): void {
  const other = matchMedia('(prefers-color-scheme: dark)').matches ? 'light' : 'dark';
  writeStored('theme', readStored('theme') === other ? undefined : other);
  applyTheme();
}
