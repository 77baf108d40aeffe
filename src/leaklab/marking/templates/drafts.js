// What is typed or ticked is kept in the browser until the server has it.
"use strict";
const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

const fieldsOf = form => $$("input:not([type=hidden]), textarea, select", form);
const isTick = field => field.type === "checkbox" || field.type === "radio";
const valuesOf = form => fieldsOf(form).map(field => (isTick(field) ? field.checked : field.value));
const isEdited = form =>
  fieldsOf(form).some(f => (isTick(f) ? f.checked !== f.defaultChecked : f.value !== f.defaultValue));

function fill(form, values) {
  const fields = fieldsOf(form);
  if (fields.length !== values.length) return false;
  fields.forEach((field, index) => (field[isTick(field) ? "checked" : "value"] = values[index]));
  return true;
}

// A browser may refuse to store anything. The open form then still holds the draft.
function stored(storage, key, value) {
  try {
    if (value === undefined) return JSON.parse(window[storage].getItem(key));
    if (value === null) window[storage].removeItem(key);
    else window[storage].setItem(key, JSON.stringify(value));
  } catch {}
  return null;
}

const draftKey = form => `leaklab ${$("#page").dataset.marker} ${form.dataset.card}`;

// `seen` stays that of the mark that the draft was begun on, until the marker overwrites it.
const draftOf = form => ({
  values: valuesOf(form),
  comment: form.elements.comment?.value ?? "",
  seen: form.dataset.begunOn ?? form.elements.seen.value,
});
const keepDraft = form => stored("localStorage", draftKey(form), isEdited(form) ? draftOf(form) : null);

// Returns whether what lies beneath the draft has changed since.
function resumeDraft(form, draft = stored("localStorage", draftKey(form))) {
  if (!draft) return false;
  if (!fill(form, draft.values) && form.elements.comment) form.elements.comment.value = draft.comment;
  const [then, now] = [draft.seen, form.elements.seen.value].map(seen => Object.values(JSON.parse(seen)));
  const isOvertaken = isEdited(form) && then[0] !== now[0];
  if (isOvertaken) form.dataset.begunOn = draft.seen;
  keepDraft(form);
  return isOvertaken;
}
