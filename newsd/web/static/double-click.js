// Makes a double click, or a held key, act once. newsd often answers between the two clicks, and
// the second would land on whatever the redraw has put under the pointer.

const WITHIN_MS = 500;
const WITHIN_PX = 10;

let first; // the latest click on a button that calls the API

const formOf = ({ target }) => {
  const form = target.closest("button, input")?.form;
  return form?.matches("[data-api]") ? form : undefined;
};

function isSecond(click, form) {
  if (!first || Math.hypot(click.x - first.x, click.y - first.y) > WITHIN_PX) return false;
  // Not every touch screen counts its taps.
  return click.detail > 1 || (form !== first.form && click.timeStamp - first.at < WITHIN_MS);
}

addEventListener(
  "click",
  (click) => {
    if (!click.detail) return; // made by a key
    const form = click.target.closest("button") && formOf(click);
    if (isSecond(click, form)) click.preventDefault();
    else first = form && { form, x: click.x, y: click.y, at: click.timeStamp };
  },
  true,
);

addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter" && formOf(event)) event.preventDefault();
});
