// Pictures are swapped in place, so nothing flickers and an unchanged one is not decoded again.
const update = () => {
  for (const [name, picture] of Object.entries(props.value || {})) {
    const figure = element.querySelector(`#${name}`);
    const image = figure.querySelector("img");
    figure.classList.toggle("stale", !picture);
    if (!picture) continue;
    if (!picture.source) image.removeAttribute("src");
    else if (image.getAttribute("src") !== picture.source) image.src = picture.source;
    figure.querySelector("span").textContent = picture.caption ?? "";
  }
  document.dispatchEvent(new Event("pictures"));
};

watch("value", update);
update();
