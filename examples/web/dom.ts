/** Strings only ever become text nodes, so the name of a tensor or a file cannot be markup. */

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function byId<Found extends HTMLElement>(id: string): Found {
  return document.getElementById(id) as Found;
}

/** Moving an element drops its focus, which is put back here. */
export function setChildren(parent: Element, children: readonly Element[]): void {
  const present = [...parent.children];
  if (present.length === children.length && present.every((child, at) => child === children[at]))
    return;
  const focused = document.activeElement as HTMLElement;
  const hadFocus = parent.contains(focused);
  parent.replaceChildren();
  for (const child of children) parent.append(child);
  if (hadFocus) focused.focus();
}
