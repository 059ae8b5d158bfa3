// Starts the replay, or says why it cannot.

function say(words) {
  byId("notice").replaceChildren(element("p", words));
  byId("notice").hidden = false;
  document.body.setAttribute("aria-busy", false);
}

function reportFailure(error) {
  say(`This street could not be shown. The file may be damaged. (${error.message})`);
  console.error(error);
}

async function start() {
  if (!byId("whole"))
    return say("This file is cut short. Download it again, or ask for another copy.");
  const canvas = document.querySelector("canvas");
  const gl = canvas.getContext("webgl2", {
    alpha: false,
    stencil: true,
    powerPreference: "high-performance",
  });
  if (!gl) {
    return say(
      "This page draws a street in 3D with WebGL 2, which this browser lacks or has switched off. " +
        "Try another browser, or turn on graphics acceleration in its settings.",
    );
  }
  if (!window.DecompressionStream)
    return say("This browser is too old for this page. Try one from 2023 or later.");
  canvas.addEventListener("webglcontextlost", () =>
    say("The browser has taken back its graphics memory. Reload the page."),
  );

  const contents = await jsonOf(Number(document.body.dataset.contents));
  const replay = await Replay.open(canvas, gl, contents);
  byId("notice").hidden = true;
  document.body.setAttribute("aria-busy", false);
  // Within a report, the wheel and fingers scroll the report until the reader asks for this.
  byId("start").hidden = !contents.is_embedded;
  byId("start").addEventListener("click", () => {
    byId("start").hidden = true;
    replay.play();
  });
  if (!contents.is_embedded && !matchMedia("(prefers-reduced-motion: reduce)").matches)
    replay.play();
}

addEventListener("DOMContentLoaded", () => start().catch(reportFailure));
