// Theme and language. Runs before the first paint, so the wrong ones never flash.
{
  const chosen = document.documentElement.dataset;
  const isDark = () =>
    chosen.theme ? chosen.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const other = {
    theme: () => (isDark() ? "light" : "dark"),
    language: () => (chosen.language === "zh" ? "en" : "zh"),
  };

  addEventListener("click", (event) => {
    const name = event.target.closest("[data-toggle]")?.dataset.toggle;
    if (name) localStorage.setItem(name, (chosen[name] = other[name]()));
  });
  for (const name in other) {
    if (localStorage.getItem(name)) chosen[name] = localStorage.getItem(name);
  }
}
