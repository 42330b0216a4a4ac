// Asks for the server's token once, and keeps it in this browser.

import { h } from "./dom.js";

const KEY = "beliefgym-token";

/** @type {Promise<void> | null} */
let asking = null;
/** @type {HTMLElement} */
let forgetButton;

/** @type {() => string | null} */
export const savedToken = () => localStorage.getItem(KEY);

/** @type {(button: HTMLElement) => void} */
export function startToken(button) {
  forgetButton = button;
  button.hidden = !savedToken();
  button.addEventListener("click", () => {
    localStorage.removeItem(KEY);
    location.reload();
  });
}

/** @type {() => Promise<void>} Calls that are refused together share one question. */
export function askForToken() {
  asking ??= new Promise((resolve) => {
    const input = h("input", { id: "token", type: "password", required: true, pattern: "[ -~]+", autocomplete: "current-password" });
    const dialog = h("dialog", { "aria-labelledby": "token-title" },
      h("form", { class: "stack", onsubmit: save },
        h("h2", { id: "token-title" }, "This server needs its token"),
        savedToken() && h("p", { class: "error", role: "alert" }, "The server refused that token."),
        h("label", { class: "field" }, h("span", {}, "Token"), input),
        h("p", { class: "note" }, "It is the value of --token or BELIEFGYM_TOKEN. This browser will remember it."),
        h("button", { class: "primary", type: "submit" }, "Continue")));
    dialog.addEventListener("close", () => dialog.isConnected && dialog.showModal());
    document.body.append(dialog);
    dialog.showModal();

    /** @param {SubmitEvent} event */
    function save(event) {
      event.preventDefault();
      localStorage.setItem(KEY, input.value.trim());
      dialog.remove();
      forgetButton.hidden = false;
      asking = null;
      resolve();
    }
  });
  return asking;
}
