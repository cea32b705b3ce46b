# SPDX-License-Identifier: GPL-2.0
"""Headless Chromium, driven with real pointer and key events."""

import os
import shutil
from contextlib import contextmanager

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1360,1100"""


def find_program(name):
    path = shutil.which(name)
    if not path:
        raise FileNotFoundError(f"{name} is not on PATH: run 'scripts/setup test'")
    return path


class Browser(webdriver.Chrome):
    def __init__(self):
        options = webdriver.ChromeOptions()
        # The shell has no window to draw, so it is cheaper. Debian's wrapper for it on PATH does
        # not exec, and the driver would end only the wrapper.
        shell = shutil.which("/usr/lib/chromium/chromium-headless-shell")
        options.binary_location = shell or find_program("chromium")
        options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
        for flag in FLAGS.split():
            options.add_argument(flag)
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        super().__init__(service=Service(find_program("chromedriver")), options=options)

    def open(self, path):
        self.get(path.resolve().as_uri())

    def one(self, selector):
        return self.find_element(By.CSS_SELECTOR, selector)

    def all(self, selector):
        return self.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.execute_script(script, selector)

    def text(self, selector):
        (text,) = self.texts(selector)
        return text

    def rows(self, selector):
        """A table's rows, as {heading: text}."""
        headings, *rows = self.execute_script(
            """return [...document.querySelectorAll(arguments[0] + " tr")].map(
                row => [...row.cells].map(cell => cell.textContent))""", selector) or [[]]
        return [dict(zip((text.lstrip("≈ ") for text in headings), row)) for row in rows]

    def click_text(self, selector, text):
        """Click the first match of `selector` whose text starts with `text`."""
        found = next(i for i, each in enumerate(self.texts(selector)) if each.startswith(text))
        element = self.all(selector)[found]
        self.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()

    def drag(self, selector, start, end):
        """Across the first match of `selector`, between two shares of its width."""
        element = self.one(selector)
        self.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        width = element.rect["width"]
        pointer = self.actions().move_to_element_with_offset(element, int((start - 0.5) * width), 0)
        pointer.click_and_hold().move_by_offset(int((end - start) * width), 5).release().perform()

    @contextmanager
    def window_of(self, width):
        metrics = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        try:
            yield
        finally:
            self.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})

    def actions(self):
        return webdriver.ActionChains(self, duration=0)

    def press(self, *keys):
        self.actions().send_keys(*keys).perform()

    def errors(self):
        """What has been logged since the last call."""
        return [entry["message"] for entry in self.get_log("browser")]

    def frames(self):
        """The flame graph's visible frames, as {tooltip: (rectangle, width in pixels)}."""
        found = self.execute_script(
            """return [...document.querySelectorAll(".flame g")].map(g => [
                g.firstChild.textContent, g.children[1], g.children[1].getBoundingClientRect().width
            ]).filter(frame => frame[2] > 0)"""
        )
        return {tooltip: (rectangle, width) for tooltip, rectangle, width in found}

    def frame(self, name):
        (found,) = [v for tooltip, v in self.frames().items() if tooltip.startswith(f"{name} (")]
        return found
