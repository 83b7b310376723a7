// Every source ends in the upload button's own input, so the server has one way in.
const video = element.querySelector("video");
const hint = element.querySelector("p");
const camera = element.querySelector("[value=camera]");
const invitation = hint.textContent;

const submit = (file) => {
  document.querySelector("#photo-tab-button")?.click();
  hint.textContent = invitation;
  const files = new DataTransfer();
  files.items.add(file);
  const input = document.querySelector("#photo-file input[type=file]");
  input.files = files.files;
  input.dispatchEvent(new Event("change", { bubbles: true }));
};

const closeCamera = () => {
  for (const track of video.srcObject?.getTracks() ?? []) track.stop();
  video.srcObject = null;
  video.hidden = true;
  camera.textContent = "Webcam";
};

const useCamera = async () => {
  if (!video.srcObject) {
    video.srcObject = await navigator.mediaDevices.getUserMedia({ video: { height: 1080 } });
    video.hidden = false;
    await video.play();
    camera.textContent = "Take the picture";
    return;
  }
  const canvas = new OffscreenCanvas(video.videoWidth, video.videoHeight);
  canvas.getContext("2d").drawImage(video, 0, 0);
  closeCamera();
  submit(new File([await canvas.convertToBlob()], "webcam.png"));
};

const useClipboard = async () => {
  const [item] = await navigator.clipboard.read();
  submit(new File([await item.getType("image/png")], "clipboard.png"));
};

const offer = (button, use, failure) =>
  button.addEventListener("click", () => use().catch(() => (hint.textContent = failure)));
offer(camera, useCamera, "No webcam could be opened. Allow it, over HTTPS or on localhost.");
offer(element.querySelector("[value=paste]"), useClipboard, "The clipboard gave no picture.");

const take = (event) => {
  const [file] = (event.clipboardData ?? event.dataTransfer).files;
  if (!file) return;
  event.preventDefault();
  submit(file);
};
document.addEventListener("paste", take);
document.addEventListener("drop", take);
document.addEventListener("dragover", (event) => event.preventDefault());

// The camera goes off when its tab is left.
new ResizeObserver(() => element.offsetParent || closeCamera()).observe(element);
