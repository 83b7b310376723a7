element.addEventListener("click", (event) => {
  const tile = event.target.closest("button");
  if (tile) trigger("select", { index: Number(tile.value) });
});

// A tile's title is its face's name, which is also the original picture's caption.
const markChosen = () => {
  const chosen = document.querySelector("#original span")?.textContent;
  for (const tile of element.querySelectorAll("button")) {
    tile.ariaCurrent = tile.title === chosen ? "true" : null;
  }
};

document.addEventListener("pictures", markChosen);
watch("value", () => setTimeout(markChosen));
markChosen();
