import type { Environment } from '../query/context';
import type { DataviewEnvironment } from '../query/dataview/context';
import type { View } from '../view/view';

export async function basesEnvironment(view: View): Promise<Environment> {
  return { reader: await view.index(), now: view.now(), propertyTypes: view.propertyTypes() };
}

/** Dataview pays no heed to the types that the owner gave to properties. */
export async function dataviewEnvironment(view: View): Promise<DataviewEnvironment> {
  const settings = view.dataviewSettings();
  return {
    reader: await view.index(),
    now: view.now(),
    propertyTypes: {},
    settings,
    bookmarks: () => view.bookmarks(),
  };
}
