/** Conditions joined by "and" and "or". */
export type Formula<Leaf> = { leaf: Leaf } | { all: Formula<Leaf>[] } | { any: Formula<Leaf>[] };

export const ALWAYS: Formula<never> = { all: [] };

export function satisfies<Leaf>(formula: Formula<Leaf>, test: (leaf: Leaf) => boolean): boolean {
  if ('leaf' in formula) return test(formula.leaf);
  // This runs for every block of the index, where `every` and `some` would each allocate a function.
  const needsAll = 'all' in formula;
  for (const part of needsAll ? formula.all : formula.any) if (satisfies(part, test) !== needsAll) return !needsAll;
  return needsAll;
}

/** A group of one is replaced by its member. */
export function mapLeaves<From, To>(formula: Formula<From>, convert: (leaf: From) => To): Formula<To> {
  if ('leaf' in formula) return { leaf: convert(formula.leaf) };
  const parts = ('all' in formula ? formula.all : formula.any).map((part) => mapLeaves(part, convert));
  if (parts.length === 1) return parts[0]!;
  return 'all' in formula ? { all: parts } : { any: parts };
}
