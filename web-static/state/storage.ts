// localStorage may be full or switched off. The page then works until it is closed.

export function recalled<Value>(name: string): Value | undefined {
  try {
    return (JSON.parse(localStorage.getItem(`oct.${name}`) ?? 'null') as Value | null) ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(name: string, value: unknown): void {
  try {
    if (value === undefined) localStorage.removeItem(`oct.${name}`);
    else localStorage.setItem(`oct.${name}`, JSON.stringify(value));
  } catch (error) {
    console.warn(`Could not save ${name}`, error);
  }
}

export function forgetAll(): void {
  for (const name of Object.keys(localStorage)) if (name.startsWith('oct.')) localStorage.removeItem(name);
}
