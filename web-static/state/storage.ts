// Browser storage may be full or disabled. The page still works then, but forgets everything when it is closed.

/** All tabs share localStorage. sessionStorage belongs to one tab, and lasts until that tab closes. */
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

/** Calls `listener` whenever another tab changes this value. */
export function watchStored<Value>(
  name: string,
  listener: (now: Value | undefined, before: Value | undefined) => void,
): void {
  const parse = (json: string | null): Value | undefined => (json === null ? undefined : (JSON.parse(json) as Value));
  addEventListener('storage', ({ key, newValue, oldValue }) => {
    if (key === `oct.${name}`) listener(parse(newValue), parse(oldValue));
  });
}

export function clearStored(): void {
  for (const storage of [localStorage, sessionStorage])
    for (const name of Object.keys(storage)) if (name.startsWith('oct.')) storage.removeItem(name);
}
