// Starts a deck. Adds going on by a click, the quizzes, and the room that a picture gets.

const CONTROLS = "a, button, input, select, textarea, label, summary, details, .duple-figure svg";
const COMFORTABLE_TYPE = 22; // pixels
// The deck's type is larger than a page's, and a slider's own styles are in a shadow root.
const SLIDER_STYLE = `
  :host { container-type: normal; height: 100%; }
  form { border: 0; display: flex; flex-direction: column; font-size: 28px; height: 100%; line-height: 1.2; padding: 0; }
  label { align-items: center; align-self: center; display: flex; gap: 10px; max-width: 100%; white-space: nowrap; width: 760px; }
  output { min-width: 3.2em; }
  input { min-width: 0; zoom: 1.4; }
  .note { font-size: 26px; height: 2.4em; margin: 0; opacity: 1; text-align: center; }
  .note:empty { display: none; }
  :host(.beside) .note { bottom: 0; height: 7.2em; position: absolute; right: calc(100% + 20px); text-align: left; width: calc(1204px - var(--picture)); }`;

const isControl = (event) => event.composedPath().some((part) => part.matches?.(CONTROLS));
const overflows = (sheet) =>
  sheet.scrollHeight > sheet.clientHeight + 1 || sheet.scrollWidth > sheet.clientWidth + 1;
const scaleOf = (image) =>
  Math.min(image.clientWidth / image.naturalWidth, image.clientHeight / image.naturalHeight);

// Puts the words beside a slide's picture, if the picture is then clearly larger. Where its type
// is small, any gain is worth the move.
function arrange(slide) {
  const sheet = slide.querySelector(".sheet");
  const images = sheet.querySelectorAll(".picture img");
  if (images.length !== 1) return;
  const [image] = images;
  const parts = [sheet, ...sheet.querySelectorAll(".duple-figure")];
  const beside = (on) => parts.forEach((part) => part.classList.toggle("beside", on));
  beside(false);
  const above = overflows(sheet) ? 0 : scaleOf(image);
  sheet.style.setProperty("--shape", image.naturalWidth / image.naturalHeight);
  beside(true);
  const gain = above * image.closest(".picture").dataset.type < COMFORTABLE_TYPE ? 1.02 : 1.12;
  if (overflows(sheet) || scaleOf(image) < gain * above) beside(false);
}

for (const host of document.querySelectorAll('[data-figure="slider"]')) {
  host.shadowRoot.append(Object.assign(document.createElement("style"), { textContent: SLIDER_STYLE }));
  host.dataset.preventSwipe = "";
}

// A quiz shows one option's reason at a time. Its last step is to open the right one.
document.querySelectorAll(".sheet .quiz").forEach((quiz, n) => {
  for (const option of quiz.querySelectorAll(".option")) option.name = `quiz-${n}`;
  quiz.append(Object.assign(document.createElement("span"), { className: "fragment" }));
});

function showAnswer() {
  const quiz = Reveal.getCurrentSlide().querySelector(".quiz");
  if (quiz) quiz.querySelector(".right").open = Boolean(quiz.querySelector(".fragment.visible"));
}

// Going on by a click. The press decides, since dragging a slider can end anywhere.
let pressedSlide = false;
addEventListener(
  "pointerdown",
  (event) => (pressedSlide = !isControl(event) && !Reveal.isOverview() && !Reveal.isPaused()),
  true,
);
document.querySelector(".reveal").addEventListener("click", (event) => {
  // The second click of a quick pair selects a word, which is not what was meant.
  if (event.detail > 1) getSelection().removeAllRanges();
  if (!pressedSlide || isControl(event) || event.altKey || !getSelection().isCollapsed) return;
  event.shiftKey ? Reveal.prev() : Reveal.next();
});
addEventListener("mousedown", (event) => event.shiftKey && pressedSlide && event.preventDefault());

Reveal.initialize({
  width: 1280,
  height: 752, // the sheet, and the strip for the links under it
  margin: 0,
  center: false,
  controls: false,
  hash: true,
  scrollActivationWidth: null,
  slideNumber: "c/t",
  transition: "none",
  // The arrow keys move a slider that has the focus. Space and a clicker's keys still go on.
  keyboardCondition: (event) => !(event.key.startsWith("Arrow") && event.composedPath()[0].type === "range"),
  plugins: [RevealNotes],
}).then(async () => {
  if (Reveal.isSpeakerNotes()) document.querySelector("nav").remove();
  Reveal.on("fragmentshown", showAnswer);
  Reveal.on("fragmenthidden", showAnswer);
  Reveal.on("slidechanged", ({ currentSlide }) => {
    document.activeElement.blur();
    arrange(currentSlide);
    showAnswer();
  });
  await Promise.all([MathJax.startup.promise, document.fonts.ready]);
  arrange(Reveal.getCurrentSlide());
});
