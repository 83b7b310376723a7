const update = () => {
  for (const [side, layer] of [[".left", ".before"], [".right", ".after"]]) {
    const source = document.querySelector(`#${element.querySelector(side).value} img`)?.src;
    const image = element.querySelector(layer);
    if (source && image.src !== source) image.src = source;
  }
};

element.querySelector("input").addEventListener("input", (event) => {
  element.querySelector(".compare").style.setProperty("--at", `${event.target.value}%`);
});
element.addEventListener("change", update);
document.addEventListener("pictures", update);
update();
