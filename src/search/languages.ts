import { stemmer as arabic } from '@orama/stemmers/arabic';
import { stemmer as bulgarian } from '@orama/stemmers/bulgarian';
import { stemmer as danish } from '@orama/stemmers/danish';
import { stemmer as dutch } from '@orama/stemmers/dutch';
import { stemmer as english } from '@orama/stemmers/english';
import { stemmer as finnish } from '@orama/stemmers/finnish';
import { stemmer as french } from '@orama/stemmers/french';
import { stemmer as german } from '@orama/stemmers/german';
import { stemmer as greek } from '@orama/stemmers/greek';
import { stemmer as hungarian } from '@orama/stemmers/hungarian';
import { stemmer as indian } from '@orama/stemmers/indian';
import { stemmer as indonesian } from '@orama/stemmers/indonesian';
import { stemmer as italian } from '@orama/stemmers/italian';
import { stemmer as lithuanian } from '@orama/stemmers/lithuanian';
import { stemmer as norwegian } from '@orama/stemmers/norwegian';
import { stemmer as portuguese } from '@orama/stemmers/portuguese';
import { stemmer as romanian } from '@orama/stemmers/romanian';
import { stemmer as russian } from '@orama/stemmers/russian';
import { stemmer as serbian } from '@orama/stemmers/serbian';
import { stemmer as spanish } from '@orama/stemmers/spanish';
import { stemmer as swedish } from '@orama/stemmers/swedish';
import { stemmer as tamil } from '@orama/stemmers/tamil';
import { stemmer as turkish } from '@orama/stemmers/turkish';
import { stemmer as ukrainian } from '@orama/stemmers/ukrainian';
import { stopwords as arabicFillers } from '@orama/stopwords/arabic';
import { stopwords as bulgarianFillers } from '@orama/stopwords/bulgarian';
import { stopwords as danishFillers } from '@orama/stopwords/danish';
import { stopwords as dutchFillers } from '@orama/stopwords/dutch';
import { stopwords as englishFillers } from '@orama/stopwords/english';
import { stopwords as finnishFillers } from '@orama/stopwords/finnish';
import { stopwords as frenchFillers } from '@orama/stopwords/french';
import { stopwords as germanFillers } from '@orama/stopwords/german';
import { stopwords as greekFillers } from '@orama/stopwords/greek';
import { stopwords as hungarianFillers } from '@orama/stopwords/hungarian';
import { stopwords as indianFillers } from '@orama/stopwords/indian';
import { stopwords as indonesianFillers } from '@orama/stopwords/indonesian';
import { stopwords as italianFillers } from '@orama/stopwords/italian';
import { stopwords as japaneseFillers } from '@orama/stopwords/japanese';
import { stopwords as lithuanianFillers } from '@orama/stopwords/lithuanian';
import { stopwords as mandarinFillers } from '@orama/stopwords/mandarin';
import { stopwords as norwegianFillers } from '@orama/stopwords/norwegian';
import { stopwords as portugueseFillers } from '@orama/stopwords/portuguese';
import { stopwords as romanianFillers } from '@orama/stopwords/romanian';
import { stopwords as russianFillers } from '@orama/stopwords/russian';
import { stopwords as serbianFillers } from '@orama/stopwords/serbian';
import { stopwords as spanishFillers } from '@orama/stopwords/spanish';
import { stopwords as swedishFillers } from '@orama/stopwords/swedish';
import { stopwords as tamilFillers } from '@orama/stopwords/tamil';
import { stopwords as turkishFillers } from '@orama/stopwords/turkish';
import { stopwords as ukrainianFillers } from '@orama/stopwords/ukrainian';

export interface Language {
  /** Takes a word in lower case. */
  stem: (word: string) => string;
  /** Words that say nothing of a text's subject. */
  fillers: readonly string[];
  /** More of them, which questions use and that list lacks. */
  asking?: string;
  /** Whether a word may stand inside a longer one: after a prefix, or in a compound. */
  joins?: boolean;
}

export const ENGLISH: Language = {
  stem: english,
  fillers: englishFillers,
  asking: 'get got want need way please someone something anyone anything inside within without onto',
};

/** In the order in which doubt between them is settled. */
export const LANGUAGES: readonly Language[] = [
  ENGLISH,
  { stem: german, fillers: germanFillers, asking: 'warum wann wer wieso gibt möchte wurde', joins: true },
  { stem: french, fillers: frenchFillers, asking: 'comment pourquoi quand où quoi combien puis peut peux veux' },
  { stem: spanish, fillers: spanishFillers },
  { stem: portuguese, fillers: portugueseFillers, asking: 'posso pode onde quanto porque quero' },
  { stem: italian, fillers: italianFillers, asking: 'posso può quando cosa voglio' },
  { stem: dutch, fillers: dutchFillers, asking: 'welke waar waarom wanneer', joins: true },
  { stem: swedish, fillers: swedishFillers, asking: 'hur var när varför', joins: true },
  { stem: danish, fillers: danishFillers, asking: 'hvordan hvorfor hvornår kan', joins: true },
  { stem: norwegian, fillers: norwegianFillers, joins: true },
  { stem: finnish, fillers: finnishFillers, joins: true },
  { stem: hungarian, fillers: hungarianFillers, joins: true },
  { stem: romanian, fillers: romanianFillers },
  { stem: turkish, fillers: turkishFillers },
  { stem: indonesian, fillers: indonesianFillers, asking: 'dengan untuk adalah bagaimana mengapa', joins: true },
  { stem: serbian, fillers: serbianFillers },
  { stem: lithuanian, fillers: lithuanianFillers },
  { stem: russian, fillers: russianFillers, asking: 'могу хочу какие почему сколько' },
  { stem: ukrainian, fillers: ukrainianFillers, asking: 'в у на не і я до для чи де чому можна мені' },
  { stem: bulgarian, fillers: bulgarianFillers },
  { stem: greek, fillers: greekFillers },
  { stem: arabic, fillers: arabicFillers, joins: true },
  { stem: indian, fillers: indianFillers },
  { stem: tamil, fillers: tamilFillers },
];

/** Any other language. Most inflections change only the last two letters of a word. */
export const OTHER: Language = {
  stem: (word) => word.slice(0, Math.max(4, word.length - 2)),
  fillers: [],
  joins: true,
};

/** The scripts that put no spaces between words, and Korean. They are matched by characters, so they need no stems. */
export const UNSPACED: Language = {
  stem: (word) => word,
  fillers: [...mandarinFillers, ...japaneseFillers],
  asking: '어떻게 어디 어디서 무엇 왜 언제 있나요 하나요 수 อย่างไร ยังไง อะไร ที่ไหน ทำไม ไหม ฉัน จะ ได้ ที่ ของ ใน และ',
};
