watch("value", () => {
  const link = element.querySelector("a");
  const bytes = Uint8Array.from(atob(props.value.source.split(",")[1]), (c) => c.charCodeAt(0));
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob([bytes]));
  link.download = props.value.name;
  link.click();
});
