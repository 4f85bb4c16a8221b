import type * as api from 'obsidian';

const RING = 'M12 3a9 9 0 1 0 0 18a9 9 0 1 0 0-18';
const EYE = 'M2 12Q12 0 22 12Q12 24 2 12M12 9.5a2.5 2.5 0 1 0 0 5a2.5 2.5 0 1 0 0-5';
const SHIELD = 'M12 2L20 5V12Q20 19 12 22Q4 19 4 12V5Z';

/** Rough drawings under the names of Obsidian's icons. An icon that is not here is drawn as a ring. */
const DRAWINGS: Record<string, string> = {
  'alert-triangle': 'M12 3L22 20H2ZM12 10V14M12 17V17.2',
  check: 'M4 13L9 18L20 6',
  'chevron-left': 'M15 6L9 12L15 18',
  'chevron-right': 'M9 6L15 12L9 18',
  'chevron-up': 'M6 15L12 9L18 15',
  eye: EYE,
  history: `${RING}M12 7V12L16 14`,
  'eye-off': `${EYE}M4 3L20 21`,
  file: 'M5 2H14L19 7V22H5ZM14 2V7H19',
  folder: 'M2 5H9L11 8H22V20H2Z',
  key: 'M7 12a4.5 4.5 0 1 0 0 9a4.5 4.5 0 1 0 0-9M10.5 13L21 3M17 7L20 10',
  lock: 'M5 11H19V21H5ZM8 11V7a4 4 0 0 1 8 0V11',
  pencil: 'M3 21L4 16L17 3L21 7L8 20Z',
  shield: SHIELD,
  'shield-check': `${SHIELD}M9 12L11 14L15 10`,
  'trash-2': 'M3 6H21M9 6V3H15V6M5 6L6 21H18L19 6M10 11V16M14 11V16',
  x: 'M6 6L18 18M18 6L6 18',
};

export const setIcon: typeof api.setIcon = (parent, name) => {
  const element = (tag: string) => parent.doc.createElementNS('http://www.w3.org/2000/svg', tag);
  const [svg, path] = [element('svg'), element('path')];
  svg.setAttrs({ viewBox: '0 0 24 24', class: `svg-icon lucide-${name}` });
  path.setAttr('d', DRAWINGS[name] ?? RING);
  svg.append(path);
  parent.replaceChildren(svg);
};

/** Obsidian shows an element's `aria-label` as its tooltip. */
export const setTooltip: typeof api.setTooltip = (el, tooltip) => el.setAttr('aria-label', tooltip);
