// The address holds the chat's id. That is all the state that a reload or a second tab needs.

export const linkTo = id => `#${new URLSearchParams({ chat: id })}`;

/** Null on the page of a new chat. Anything else after the "#" is taken for an id, and so is reported as unknown. */
export function currentChat() {
  const fragment = location.hash.slice(1);
  return (new URLSearchParams(fragment).get('chat') ?? fragment) || null;
}
