"""What the benchmark and the tests of the HTML report need of its page."""

from playwright.sync_api import Page


def wait_until_drawn(page: Page) -> None:
    """The map is busy until it has drawn the final layout of its view. Two more frames bring that to the screen."""
    page.evaluate(
        """async () => {
            for (let quiet = 0, frames = 0; quiet < 2; frames++) {
                if (frames > 1000) throw new Error("the map was never drawn");
                await new Promise(requestAnimationFrame);
                quiet = document.querySelector("#map[aria-busy=false]") ? quiet + 1 : 0;
            }
        }"""
    )
