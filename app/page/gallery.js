element.addEventListener("click", (event) => {
  const tile = event.target.closest("button");
  if (tile) trigger("select", { index: Number(tile.value) });
});
