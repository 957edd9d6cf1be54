// The address holds the chat's id. That is all the state that a reload or a second tab needs.
import { newId } from './client.js';

export const linkTo = id => `#${new URLSearchParams({ chat: id })}`;

/** Null on the page of a new chat. Anything else after the "#" is taken for an id, and so is reported as unknown. */
export function addressedChat() {
  const fragment = location.hash.slice(1);
  return (new URLSearchParams(fragment).get('chat') ?? fragment) || null;
}

/** The tab's new chat keeps its id until it has begun, so a reload finds its draft, or a question that was under way. */
export const newChat = () => (sessionStorage.newChat ??= newId());

/** Gives a chat that has begun its own address, if it is the one on the page. */
export function hasBegun(id) {
  if (id !== sessionStorage.newChat) return;
  delete sessionStorage.newChat;
  if (!addressedChat()) history.replaceState(null, '', linkTo(id));
}
