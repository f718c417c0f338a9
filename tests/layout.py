"""Finds text that a browser draws over other text, or outside the page."""

_FIND = """() => {
  const faults = [], boxes = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode, range = document.createRange();
    if (!node.data.trim() || !node.parentElement.checkVisibility()) continue;
    range.selectNodeContents(node);
    for (let { left, right, top, bottom } of range.getClientRects()) {
      for (let at = node.parentElement; at !== document.body; at = at.parentElement) {
        if (getComputedStyle(at).overflowX === "visible") continue;
        const clip = at.getBoundingClientRect();
        if (at.tagName === "svg" && (bottom > clip.bottom + 1 || right > clip.right + 1))
          faults.push(`cut off: ${node.data}`);
        [left, right] = [Math.max(left, clip.left), Math.min(right, clip.right)];
        [top, bottom] = [Math.max(top, clip.top), Math.min(bottom, clip.bottom)];
      }
      if (right > left && bottom > top) boxes.push({ left, right, top, bottom, node });
    }
  }
  for (const [at, a] of boxes.entries()) {
    if (a.left < 0 || a.right > innerWidth) faults.push(`outside: ${a.node.data.slice(0, 40)}`);
    for (const b of boxes.slice(at + 1)) {
      const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
      const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
      if (a.node !== b.node && across > 1 && down > 3)
        faults.push(`${a.node.data.slice(0, 40)} | ${b.node.data.slice(0, 40)}`);
    }
  }
  if (document.documentElement.scrollWidth > innerWidth) faults.push("scrolls sideways");
  return faults;
}"""


def overlaps(page):
    """By width of the window, where there are any."""
    found = {}
    for width in (320, 420, 600, 721, 900, 1280):
        page.set_viewport_size({"width": width, "height": 900})
        if faults := page.evaluate(_FIND):
            found[width] = faults[:10]
    return found
