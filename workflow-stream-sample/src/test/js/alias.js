// With `node --import './alias.js?ai=ai5'`, the tests and the set-ups get the package ai5 where they import ai.
import { register } from 'node:module';
import { isMainThread } from 'node:worker_threads';

const aliases = new URL(import.meta.url).searchParams;

if (isMainThread) register(import.meta.url);

export function resolve(name, context, next) {
  const isOurs = !context.parentURL?.includes('/node_modules/');
  return next((isOurs && aliases.get(name)) || name, context);
}
