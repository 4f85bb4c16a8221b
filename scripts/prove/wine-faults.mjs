export function wineFault() {
  return undefined;
}
