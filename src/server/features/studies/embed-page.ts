/** An embed may run inline script, and reach nothing: no origin, no network, no form, no navigation of its parent. */
export const EMBED_POLICY =
  "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; img-src data: blob:; media-src data: blob:; font-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'";

/** The same for every embed: it asks its parent for the HTML, and gives that `window.pairit`. */
export const EMBED_PAGE = `<!doctype html><title>Task</title><script>
(() => {
  const post = (message) => parent.postMessage(message, "*");
  const [waiting, watching] = [[], []];
  let started = false;
  const pairit = (window.pairit = {
    state: {},
    ready: (listener) => void (started ? listener(pairit.state) : waiting.push(listener)),
    onState(listener) {
      watching.push(listener);
      if (started) listener(pairit.state);
    },
    setState: (data) => post({ type: "pairit:setState", data }),
    event: (name, data) => post({ type: "pairit:event", name, data }),
    // It may leave the page, so whatever the same handler goes on to save is sent first.
    done: () => queueMicrotask(() => post({ type: "pairit:done" })),
  });
  function hear({ source, data }) {
    if (source !== parent) return;
    if (data.type === "coterie:html") {
      // Opening the document drops every listener.
      document.open();
      addEventListener("message", hear);
      addEventListener("load", () => post({ type: "coterie:loaded" }));
      document.write(data.html);
      return document.close();
    }
    if (data.type !== "pairit:init" && data.type !== "pairit:state") return;
    const first = !started;
    [started, pairit.state] = [true, data.state];
    for (const listener of [...waiting.splice(0), ...watching]) queueMicrotask(() => listener(pairit.state));
    if (first) dispatchEvent(new CustomEvent("pairit:init", { detail: pairit.state }));
  }
  addEventListener("message", hear);
  addEventListener("load", () => post({ type: "coterie:empty" }));
})();
</script>`;
