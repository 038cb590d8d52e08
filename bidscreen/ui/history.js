// One action of the user makes one step for Back. Streamlit makes one per change of the address:
// going to another page would leave a step with the old page and the new page's parameters.
if (!window.oneStepPerAction) {
  window.oneStepPerAction = true;
  let acted = false;
  const act = () => { acted = true; };
  addEventListener("keydown", act, true);
  // A screen reader's click comes with no pointer.
  addEventListener("click", (event) => event.detail || act(), true);
  let last = null;
  addEventListener("pointerdown", (now) => {
    const doubled = last && now.timeStamp - last.timeStamp < 400
      && Math.hypot(now.x - last.x, now.y - last.y) < 5;
    if (!doubled) act();
    last = now;
  }, true);
  // The page scrolls inside the window, and is drawn bit by bit, so the browser cannot restore it.
  const main = () => document.querySelector(".stMain"), scrolled = new Map();
  let restoring = 0;
  const note = () => restoring || scrolled.set(location.href, main()?.scrollTop);
  const letGo = () => { clearInterval(restoring); restoring = 0; };
  addEventListener("scroll", note, true);
  for (const kind of ["wheel", "pointerdown", "keydown", "click"]) addEventListener(kind, letGo, true);
  addEventListener("popstate", ({ isTrusted }) => {
    if (!isTrusted) return;
    letGo();
    const top = scrolled.get(location.href) ?? 0;
    let calm = 0;
    restoring = setInterval(() => {
      const idle = document.querySelector('[data-test-script-state="notRunning"]');
      calm = idle ? calm + 1 : 0;
      main().scrollTo(0, top);
      if (calm > (Math.abs(main().scrollTop - top) < 1 ? 10 : 60)) letGo();
    }, 50);
  }, true);
  const push = history.pushState.bind(history);
  history.pushState = (...step) => {
    note();
    acted ? push(...step) : history.replaceState(...step);
    note();
    acted = false;
  };
  // A table is drawn anew after a click in it, and the keyboard goes on from where it was.
  let place = null;
  addEventListener("focusin", ({ target }) => { place = target.dataset?.place; });
  addEventListener("pointerdown", ({ target }) => { place = target.dataset?.place; }, true);
  new MutationObserver(() => {
    if (!place || document.activeElement !== document.body) return;
    const again = document.querySelector(`[data-place="${CSS.escape(place)}"]`);
    again?.focus({ preventScroll: true });
    again?.closest(".bs-table")?.scrollTo(sideways, 0);
  }).observe(document.body, { childList: true, subtree: true });
  let sideways = 0;
  addEventListener("click", ({ target }) => { sideways = target.closest(".bs-table")?.scrollLeft; });
  // Streamlit follows a step in the history without loading the dashboard afresh.
  addEventListener("click", (event) => {
    // From the address as it is now, so that a quick second tick does not undo the first.
    if (event.target.matches(".bs-tick")) {
      const { name, value } = event.target, address = new URL(location), query = address.searchParams;
      query.has(name, value) ? query.delete(name, value) : query.append(name, value);
      history.pushState({}, "", address);
      dispatchEvent(new PopStateEvent("popstate"));
    }
    if (event.target.closest("label:has(.bs-tick)")) return;
    // A click anywhere in a table's row follows the row's link, unless it has selected text.
    const row = getSelection().isCollapsed ? event.target.closest(".bs-table tbody") : null;
    const link = event.target.closest("a.bs-link") ?? row?.querySelector("a.bs-link");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    if (link.href !== location.href) history.pushState({}, "", link.href);
    dispatchEvent(new PopStateEvent("popstate"));
    // An address that starts with "?" changes only a part of the page.
    if (link.getAttribute("href")[0] !== "?") document.querySelector(".stMain").scrollTo(0, 0);
  });
}
