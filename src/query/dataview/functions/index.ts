import { DATE_FUNCTIONS } from './date';
import { LIST_FUNCTIONS } from './list';
import { NUMBER_FUNCTIONS } from './number';
import type { Definition } from './signature';
import { TEXT_FUNCTIONS } from './text';
import { VALUE_FUNCTIONS } from './value';

export const FUNCTIONS: ReadonlyMap<string, Definition> = new Map(
  Object.entries({ ...VALUE_FUNCTIONS, ...NUMBER_FUNCTIONS, ...DATE_FUNCTIONS, ...LIST_FUNCTIONS, ...TEXT_FUNCTIONS }),
);
