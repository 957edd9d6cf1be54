// With `node --import ./dom.js`, packages find the globals of a page. Requests and streams stay Node's own.
import { JSDOM } from 'jsdom';

const { window } = new JSDOM('', { url: process.env.APP_URL, pretendToBeVisual: true });

Object.assign(globalThis, { window, document: window.document });
globalThis.navigator ??= window.navigator;
