"""What the benchmark and the tests of the HTML report need of its page."""

from playwright.sync_api import Page

MODEL = "Bokeh.documents[0].get_model_by_name"


def wait_until_drawn(page: Page) -> None:
    """Bokeh's own promise of that can be left unsettled by a drag, so this watches its frames."""
    page.wait_for_selector("body[data-ready]", timeout=120_000)
    page.evaluate(
        f"""async () => {{
            const view = Bokeh.index.get_one({MODEL}("map"));
            for (let quiet = 0, frames = 0; quiet < 2 && frames < 600; frames++) {{
                await new Promise(requestAnimationFrame);
                quiet = view._needs_paint === false ? quiet + 1 : 0;
            }}
        }}"""
    )
