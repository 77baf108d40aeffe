// The form that marks one answer.
function showScore(form) {
  const score = form.elements.score;
  if (!score) return;
  const points = field => Number(field.dataset.points);
  const items = $$("[name=tick]", form), chosen = $$(".choice :checked", form);
  const worth = Number(form.dataset.worth);
  const start = items.length && items.every(item => points(item) <= 0) ? worth : 0;
  const sum = chosen.reduce((total, field) => total + points(field), start);
  score.placeholder = chosen.length ? +Math.min(Math.max(sum, 0), worth).toFixed(6) : "–";
}

function showComments(form) {
  const typed = form.elements.comment?.value.trim() ?? "";
  const last = typed.split("\n").at(-1).toLowerCase();
  const isTyping = document.activeElement === form.elements.comment;
  for (const button of $$("#comments button", form)) {
    button.classList.toggle("used", isUsed(typed, button.value));
    button.hidden = isTyping && !button.value.toLowerCase().includes(last) && !isUsed(typed, button.value);
  }
}

const isUsed = (typed, comment) => `\n\n${typed}\n\n`.includes(`\n\n${comment}\n\n`);

function useComment(form, comment) {
  const box = form.elements.comment, typed = box.value.trim();
  const paragraphs = typed ? typed.split("\n\n") : [];
  if (isUsed(typed, comment)) {
    box.value = `\n\n${typed}\n\n`.replace(`\n\n${comment}\n\n`, "\n\n").trim();
  } else {
    // What was typed to look for it gives way to it.
    if (paragraphs.length && comment.toLowerCase().includes(paragraphs.at(-1).toLowerCase())) paragraphs.pop();
    box.value = [...paragraphs, comment].join("\n\n");
  }
}

function edited(form) {
  showScore(form);
  showComments(form);
  keepDraft(form);
}

function setUpCard(form, draft) {
  if (resumeDraft(form, draft) || "conflict" in $("#refusal").dataset) {
    $("#refusal").append(
      $("#refusal").textContent ? " " : "This answer or its mark changed after you began. ",
      "What you entered is still in the form: O saves it, and Esc drops it.",
    );
    $("#save").hidden = true;
    $("#overwrite").hidden = false;
  } else if (isEdited(form) && !$("#said").textContent && !$("#refusal").textContent) {
    $("#said").textContent = "What you entered here is not saved yet.";
  }
  showScore(form);
  showComments(form);

  form.addEventListener("input", ({ target }) => {
    if (target.name === "tick") form.elements.none.checked = false;
    if (target.name === "none") $$("[name=tick]", form).forEach(item => (item.checked = false));
    if (isTick(target) && form.elements.score) form.elements.score.value = "";
    if (target.name === "score") $$("[name=choice]", form).forEach(each => (each.checked = false));
    edited(form);
  });
  form.addEventListener("focusout", event => form.contains(event.relatedTarget) || showComments(form));
  form.addEventListener("click", event => {
    const button = event.target.closest("button[type=button]");
    if (!button) return;
    event.preventDefault();
    if (button.id === "overwrite") return send(form);
    if (button.id === "all") {
      const items = $$("[name=tick]", form), isAll = items.every(item => item.checked);
      items.forEach(item => (item.checked = !isAll && !(item.dataset.points < 0)));
      form.elements.none.checked = !isAll && !items.some(item => item.checked);
      form.elements.score.value = "";
    } else useComment(form, button.value);
    $("#work").focus();
    edited(form);
  });
}
