// Storage may be full or switched off. The page then works until it is closed.

/** All tabs share the first. The second is one tab's, and outlasts only a reload. */
type Place = 'localStorage' | 'sessionStorage';

export function recalled<Value>(name: string, place: Place = 'localStorage'): Value | undefined {
  try {
    return (JSON.parse(window[place].getItem(`oct.${name}`) ?? 'null') as Value | null) ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(name: string, value: unknown, place: Place = 'localStorage'): void {
  try {
    if (value === undefined) window[place].removeItem(`oct.${name}`);
    else window[place].setItem(`oct.${name}`, JSON.stringify(value));
  } catch (error) {
    console.warn(`Could not save ${name}`, error);
  }
}

export function forgetAll(): void {
  for (const storage of [localStorage, sessionStorage])
    for (const name of Object.keys(storage)) if (name.startsWith('oct.')) storage.removeItem(name);
}
