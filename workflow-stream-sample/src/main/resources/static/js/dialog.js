import { setText } from './dom.js';

/** Opens a dialog whose form runs an action. It stays open if that fails. Resolves to whether the action was done. */
export function ask(dialog, action) {
  const error = dialog.querySelector('.error');
  const confirm = dialog.querySelector('.primary');
  let attempt = false;
  dialog.onsubmit = async event => {
    event.preventDefault();
    if (confirm.ariaDisabled === 'true') return;
    confirm.ariaDisabled = 'true';
    attempt = action().then(
      () => true,
      failure => (setText(error, failure.message), false),
    );
    if (await attempt) dialog.close();
    confirm.ariaDisabled = 'false';
  };
  setText(error, '');
  open(dialog);
  return new Promise(resolve => (dialog.onclose = () => resolve(attempt)));
}

export function open(dialog) {
  dialog.querySelector('.close').onclick = () => dialog.close();
  dialog.showModal();
}
