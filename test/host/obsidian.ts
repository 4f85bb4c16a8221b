// The stand-in for the `obsidian` module. It and all that it imports also run in a browser; see node/ for the rest.
export { default as moment } from 'moment';
export const apiVersion = '1.13.7';
export { App } from './app';
export { MarkdownView, TextFileView } from './editor';
export { Component, Events } from './events';
export { FileSystemAdapter, normalizePath, TAbstractFile, TFile, TFolder } from './files';
export { loadPdfJs } from './pdf';
export { Plugin } from './plugin';
export * from './ui/index';
export { Vault } from './vault';
export { Workspace, WorkspaceLeaf } from './workspace';
