// Streamlit forgets a text box that leaves the page. So the browser tab keeps what was typed
// until it is saved, and puts it back after a link, Back or a reload. forms.py makes the keys.
if (!window.keepsTypedText) {
  window.keepsTypedText = true;
  const boxes = '[class*="st-key-typed_"] :is(textarea, input)';
  const keyOf = (box) =>
    box.closest('[class*="st-key-typed_"]').className.match(/(typed_[^_]+)_([^_]+)_(\d+)_\w+/);
  addEventListener("input", ({ target }) => {
    if (!target.matches(boxes)) return;
    const [, name, lastSave] = keyOf(target);
    sessionStorage.setItem(name, JSON.stringify({ text: target.value, lastSave }));
  }, true);
  const restore = (box) => {
    const [, name, lastSave, savedLength] = keyOf(box);
    const draft = JSON.parse(sessionStorage.getItem(name));
    if (!draft) return;
    // Text that was typed on while the save ran has another length, and stays.
    const savedSince = lastSave !== "0" && lastSave !== draft.lastSave;
    if (savedSince && [...draft.text].length === Number(savedLength)) {
      sessionStorage.removeItem(name);
      return;
    }
    if (box.value === draft.text) return;
    // React notices only the prototype's setter, and Streamlit takes a text when its box is left.
    Object.getOwnPropertyDescriptor(Object.getPrototypeOf(box), "value").set.call(box, draft.text);
    box.dispatchEvent(new Event("input", { bubbles: true }));
    setTimeout(() => box.dispatchEvent(new FocusEvent("focusout", { bubbles: true })));
  };
  const restoreAll = () => setTimeout(() => document.querySelectorAll(boxes).forEach(restore));
  new MutationObserver(restoreAll).observe(document.body, { childList: true, subtree: true });
  // A box that is still being set up can lose its text again, with no change to observe.
  setInterval(restoreAll, 500);
  restoreAll();
}
