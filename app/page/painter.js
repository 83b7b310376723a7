const canvas = element.querySelector("canvas");
const context = canvas.getContext("2d", { willReadFrequently: true });
const { width } = canvas;
let brush = "source-over";
let last = null;

const showOriginal = () => {
  const source = document.querySelector("#original img")?.src;
  if (source) element.querySelector("img").src = source;
};

const showRegion = async () => {
  if (!props.value?.found) return;
  const region = new Image();
  region.src = props.value.found;
  await region.decode();
  if (last) return;
  context.globalCompositeOperation = "copy";
  context.drawImage(region, 0, 0, width, width);
};

const send = () => {
  const { data } = context.getImageData(0, 0, width, width);
  const row = (y) => Array.from({ length: width }, (_, x) => data[4 * (y * width + x) + 3] / 255);
  trigger("input", { mask: Array.from({ length: width }, (_, y) => row(y)) });
};

const stroke = (event) => {
  const point = [event.offsetX, event.offsetY].map((at) => (at * width) / canvas.clientWidth);
  Object.assign(context, {
    globalCompositeOperation: brush, strokeStyle: "#0f9d76", lineWidth: 7, lineCap: "round",
  });
  context.beginPath();
  context.moveTo(...(last ?? point));
  context.lineTo(point[0] + 0.01, point[1]); // A line of no length would leave no dot.
  context.stroke();
  last = point;
};

canvas.addEventListener("pointerdown", (event) => {
  canvas.setPointerCapture(event.pointerId);
  stroke(event);
});
canvas.addEventListener("pointermove", (event) => last && stroke(event));
canvas.addEventListener("lostpointercapture", () => {
  last = null;
  send();
});

element.querySelector(".tools").addEventListener("click", ({ target }) => {
  if (target.value === "auto") {
    trigger("input", { mask: null });
  } else if (target.value === "clear") {
    context.clearRect(0, 0, width, width);
    send();
  } else if (target.value) {
    brush = target.value;
    for (const tool of target.parentElement.children) tool.ariaPressed = tool === target;
  }
});

document.addEventListener("pictures", showOriginal);
watch("value", showRegion);
showOriginal();
showRegion();
