import { $, call, follow, isEnd, poll } from './shared.js';

const LABELS = {
  OPEN: 'Running',
  COMPLETED: 'Completed',
  CANCELLED: 'Stopped',
  FAILED: 'Failed',
  RECONNECTING: 'Reconnecting',
  UNAVAILABLE: 'Unavailable',
};

// The address holds the run's id. That is all the state that a refresh or a second tab needs.
const linkTo = id => `#${encodeURIComponent(id)}`;
const runUrl = () => `runs/${location.hash.slice(1)}`;
const showError = error => ($('run-error').textContent = error.message);

let source;
let listed;

function showState(element, state) {
  element.dataset.state = state;
  element.textContent = LABELS[state];
}

function showRun() {
  source?.close();
  for (const id of ['answer', 'chunks', 'state', 'run-error']) $(id).replaceChildren();
  delete $('state').dataset.state;
  $('run-status').hidden = !location.hash;
  $('second-tab').href = location.href;
  if (!location.hash) return;
  source = follow(
    `${runUrl()}/output`,
    (text, index) => {
      const answer = $('answer');
      const atBottom = answer.scrollHeight - answer.scrollTop - answer.clientHeight < 30;
      answer.append(text);
      if (atBottom) answer.scrollTop = answer.scrollHeight;
      $('chunks').textContent = index === 0 ? '1 chunk' : `${index + 1} chunks`;
    },
    state => {
      showState($('state'), state);
      $('stop').disabled = isEnd(state);
    },
  );
}

async function listRuns() {
  const runs = await call('runs');
  // Rebuilding an unchanged list would take the keyboard focus away from it.
  const contents = JSON.stringify([runs, location.hash]);
  if (contents === listed) return;
  listed = contents;
  $('runs').replaceChildren(
    ...runs.map(run => {
      const item = $('run-item').content.cloneNode(true);
      const link = item.querySelector('a');
      link.href = linkTo(run.id);
      link.ariaCurrent = String(link.hash === location.hash);
      item.querySelector('.prompt').textContent = run.prompt;
      item.querySelector('time').textContent = new Date(run.startedAt).toLocaleString([], {
        dateStyle: 'medium',
        timeStyle: 'short',
      });
      showState(item.querySelector('.state'), run.state);
      return item;
    }),
  );
}

$('start').onsubmit = event => {
  event.preventDefault();
  const id = crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
  call(`runs/${id}`, { method: 'POST', body: new URLSearchParams(new FormData(event.target)) })
    .then(() => (location.hash = linkTo(id)))
    .catch(showError);
};

$('stop').onclick = () => call(`${runUrl()}/stop`, { method: 'POST' }).catch(showError);

addEventListener('hashchange', () => {
  showRun();
  listRuns().catch(showError);
});

showRun();
poll(listRuns, () => 1000);
