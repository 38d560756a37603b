// Swaps the pictures that Python drew. The <img> stays in the page, so that the page's styles size it.
mount("slider", (part, data) => {
  const [picture] = part("picture").assignedElements();
  const first = picture.src;
  const position = part("position");
  position.max = data.frames.length - 1;
  position.value = data.start;
  part("name").textContent = `${data.name} =`;

  return () => {
    const [label, caption, png] = data.frames[position.value];
    picture.src = png ? `data:image/png;base64,${png}` : first;
    position.setAttribute("aria-valuetext", label);
    part("value").textContent = label;
    part("caption").textContent = caption;
  };
});
