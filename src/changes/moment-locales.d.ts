/** Defines every language of Moment, and exports nothing of use. */
declare module 'moment/min/locales';
