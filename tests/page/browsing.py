# SPDX-License-Identifier: GPL-2.0
"""A page that is open in the browser."""

from selenium.webdriver.common.by import By


class Page:
    def __init__(self, browser, path):
        self.browser = browser
        browser.get(path.as_uri())
        # This would have a script's error, and anything that the page tried to fetch.
        assert browser.get_log("browser") == []

    def each(self, selector, expression="e.textContent.trim()"):
        return self.browser.execute_script(
            f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})", selector)

    def sort(self, heading):
        self.browser.find_element(By.XPATH, f"//th/button[.='{heading}']").click()
        return self.each("#works td.name")
