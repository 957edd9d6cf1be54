import { execFileSync } from 'node:child_process';
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { buildSync } from 'esbuild';

const CLIENT = resolve('../../../../workflow-stream-chat/src/main/js');

/** It lies below this directory, so that it finds React and the AI SDK among the tests' packages. */
export const APP = resolve('target/app');

const npm = (...args) => execFileSync('npm', [...args, '--offline', '--silent'], { cwd: APP, encoding: 'utf8' }).trim();

/** Makes a React app that has the client from its tarball. Returns its files, for a Network. */
export function buildApp() {
  rmSync(APP, { recursive: true, force: true });
  cpSync('app', APP, { recursive: true });
  cpSync('setups/react-page.jsx', `${APP}/react-page.jsx`);
  writeFileSync(`${APP}/package.json`, JSON.stringify({ private: true, type: 'module' }));
  npm('install', '--no-audit', '--legacy-peer-deps', `./${npm('pack', CLIENT)}`);
  const [bundle] = buildSync({ entryPoints: [`${APP}/main.jsx`], bundle: true, format: 'esm', write: false }).outputFiles;
  return {
    '/': {
      type: 'text/html',
      content: '<!doctype html><link rel=icon href=data:,><script type=module src=app.js></script>',
    },
    '/app.js': { type: 'text/javascript; charset=utf-8', content: bundle.contents },
  };
}
