// Single-key commands.

/** `commands` maps keys such as "n", "Enter" and "Shift+1" to functions, until `signal` aborts. */
export function listenForKeys(commands, signal) {
  const onKey = (event) => {
    const command = isForPage(event) && commands[nameOf(event)];
    if (!command) return;
    event.preventDefault();
    // A key held down may run through words, but must not teach mail after mail.
    if (!event.repeat || event.key.startsWith("Arrow")) command();
  };
  addEventListener("keydown", onKey, { signal });
}

function isForPage(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return false;
  if (document.querySelector("dialog[open], [aria-busy]")) return false;
  if (event.target.closest("input, textarea, select")) return false;
  return !(event.key === "Enter" && event.target.closest("button, a, summary"));
}

function nameOf({ key, code, shiftKey }) {
  // Digits go by their place on the keyboard, since Shift or the layout changes what they type.
  const name = /^Digit(\d)$/.exec(code)?.[1] ?? (key.length === 1 ? key.toLowerCase() : key);
  return shiftKey ? `Shift+${name}` : name;
}
