// Storage may be full or switched off. The page then works until it is closed.

/** All tabs share the first. The second is one tab's, and outlasts only a reload. */
type StorageArea = 'localStorage' | 'sessionStorage';

export function readStored<Value>(name: string, area: StorageArea = 'localStorage'): Value | undefined {
  try {
    return (JSON.parse(window[area].getItem(`oct.${name}`) ?? 'null') as Value | null) ?? undefined;
  } catch {
    return undefined;
  }
}

export function writeStored(name: string, value: unknown, area: StorageArea = 'localStorage'): void {
  try {
    if (value === undefined) window[area].removeItem(`oct.${name}`);
    else window[area].setItem(`oct.${name}`, JSON.stringify(value));
  } catch (error) {
    console.warn(`Could not save ${name}`, error);
  }
}

export function clearStored(): void {
  for (const storage of [localStorage, sessionStorage])
    for (const name of Object.keys(storage)) if (name.startsWith('oct.')) storage.removeItem(name);
}
