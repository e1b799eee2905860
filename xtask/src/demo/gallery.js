for (const slider of document.querySelectorAll(".slider")) {
  const range = slider.querySelector("input");
  const button = slider.querySelector("button");
  const frames = slider.querySelectorAll("figure");
  let timer = null;

  const show = (shown) => {
    range.value = shown;
    frames.forEach((frame, at) => frame.classList.toggle("shown", at === shown));
  };
  const pause = () => {
    clearInterval(timer);
    timer = null;
    button.textContent = "Play";
  };
  const advance = () => {
    show((range.valueAsNumber + 1) % frames.length);
    if (range.value === range.max) pause();
  };
  const play = () => {
    button.textContent = "Pause";
    timer = setInterval(advance, 700);
    advance();
  };

  button.addEventListener("click", () => (timer === null ? play() : pause()));
  range.addEventListener("input", () => {
    pause();
    show(range.valueAsNumber);
  });
}
