"""What can be wrong with the page that a browser shows."""

from axe_playwright_python.sync_playwright import Axe

WIDE, NARROW, NARROWEST = 1280, 390, 320

_FOCUSED = """() => {
    const element = document.activeElement;
    // A browser with no bar of its own may go straight round to the skip link.
    if (element === document.body || (element.wasFocused && element.matches(".skip"))) return null;
    const { outlineStyle, outlineWidth } = getComputedStyle(element);
    const { width, height, top, bottom } = element.getBoundingClientRect();
    const again = element.wasFocused;
    element.wasFocused = true;
    return {
        markup: element.outerHTML.slice(0, 120),
        again,
        shows: outlineStyle !== "none" && parseFloat(outlineWidth) > 0
            && width > 1 && height > 1 && bottom > 0 && top < innerHeight,
    };
}"""


def show(page, width, scheme):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)


def violations(page):
    return [
        f"{rule['id']}: {node['html'][:120]}"
        for rule in Axe().run(page).response["violations"]
        for node in rule["nodes"][:3]
    ]


def overflow(page):
    width, needed = page.evaluate("[innerWidth, document.documentElement.scrollWidth]")
    return [f"It is {needed} px wide, in a window of {width}."] if needed > width else []


def tabbing(page, most=400):
    """Tab through a page that nothing has focused yet, until the focus leaves it."""
    faults = []
    for _ in range(most):
        page.keyboard.press("Tab")
        if (focused := page.evaluate(_FOCUSED)) is None:
            break
        if focused["again"]:
            return [*faults, f"The focus is trapped at {focused['markup']}"]
        if not focused["shows"]:
            faults.append(f"The focus does not show on {focused['markup']}")
    return faults
