/** Conditions joined by "and" and "or". */
export type Formula<Leaf> = { leaf: Leaf } | { all: Formula<Leaf>[] } | { any: Formula<Leaf>[] };

export const ALWAYS: Formula<never> = { all: [] };

export function satisfies<Leaf>(formula: Formula<Leaf>, test: (leaf: Leaf) => boolean): boolean {
  if ('leaf' in formula) return test(formula.leaf);
  if ('all' in formula) return formula.all.every((part) => satisfies(part, test));
  return formula.any.some((part) => satisfies(part, test));
}

export function mapLeaves<From, To>(formula: Formula<From>, convert: (leaf: From) => To): Formula<To> {
  if ('leaf' in formula) return { leaf: convert(formula.leaf) };
  if ('all' in formula) return { all: formula.all.map((part) => mapLeaves(part, convert)) };
  return { any: formula.any.map((part) => mapLeaves(part, convert)) };
}
