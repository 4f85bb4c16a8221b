// The text functions that work in steps, as ones that give their result.
import * as blockIds from '../../src/markdown/block-ids';
import * as edit from '../../src/markdown/edit';
import * as merge from '../../src/markdown/merge';
import * as difference from '../../src/markdown/merge/difference';
import * as hunks from '../../src/markdown/merge/hunks';
import * as note from '../../src/markdown/merge/note';
import * as relinking from '../../src/markdown/relink';
import * as rename from '../../src/markdown/rename';
import * as replacing from '../../src/markdown/replace-text';
import * as sections from '../../src/markdown/sections';
import * as template from '../../src/markdown/template';
import { atOnce } from './at-once';

export const findBlock = atOnce(blockIds.findBlock);
export const appendText = atOnce(edit.appendText);
export const replaceBlock = atOnce(edit.replaceBlock);
export const replaceSection = atOnce(edit.replaceSection);
export const addPiece = atOnce(merge.addPiece);
export const cutSection = atOnce(merge.cutSection);
export const differenceOf = atOnce(difference.differenceOf);
export const hunksOf = atOnce(hunks.hunksOf);
export const mergeFile = atOnce(note.mergeFile);
export const relink = atOnce(relinking.relink);
export const renameHeading = atOnce(rename.renameHeading);
export const replaceText = atOnce(replacing.replaceText);
export const codeBlocks = atOnce(sections.codeBlocks);
export const findSection = atOnce(sections.findSection);
export const startWith = atOnce(template.startWith);
