// Follows the system's light or dark setting, until the reader picks the other.

const KEY = "beliefgym-theme";
const system = matchMedia("(prefers-color-scheme: dark)");

/** Sends "change". */
export const theme = new EventTarget();

/** @type {() => boolean} */
export const isDark = () => (localStorage.getItem(KEY) ?? (system.matches ? "dark" : "light")) === "dark";

/** @type {(button: HTMLElement) => void} */
export function startTheme(button) {
  const apply = () => {
    document.documentElement.style.colorScheme = isDark() ? "dark" : "light";
    button.textContent = isDark() ? "Light" : "Dark";
    button.title = `Switch to the ${button.textContent.toLowerCase()} theme`;
    theme.dispatchEvent(new Event("change"));
  };
  button.addEventListener("click", () => {
    if (isDark() !== system.matches) localStorage.removeItem(KEY);
    else localStorage.setItem(KEY, isDark() ? "light" : "dark");
    apply();
  });
  system.addEventListener("change", apply);
  apply();
}
