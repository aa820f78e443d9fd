"""A player on a phone who does everything but say yes to leaving."""

from contextlib import suppress

from playwright.sync_api import Error

PAUSES_MS = (20, 100, 300)
TAP_WITHIN_MS = 1000
TABS_MAX = 3


class ClumsyPlayer:
    """`links` has addresses by kind, and `steps` tells what has been done.

    A step draws from `chance` before it looks at the page, so that a seed gives the same steps each time.
    """

    def __init__(self, chance, tab, line, links):
        self.steps = []
        self._chance = chance
        self._line = line
        self._links = links
        self._tabs = []
        self._means_to_load = False
        self._adopt(tab)

    @property
    def tab(self):
        """The one in front."""
        return self._tabs[-1]

    def blunder(self):
        self._do_one_of(
            {
                self._back: 5,
                self._forward: 2,
                self._reload: 2,
                self._paste_link: 3,
                self._follow_link: 2,
                self._open_something: 4,
                self._think_better_of_it: 2,
                self._open_tab: 2,
                self._glance_in_a_tab: 1,
                self._close_tab: 1,
                self._switch_tab: 1,
                self._go_offline: 1,
            }
        )
        self._close_strays()

    def _do_one_of(self, weights):
        [step] = self._chance.choices(list(weights), list(weights.values()))
        step()
        self.tab.page.wait_for_timeout(self._chance.choice(PAUSES_MS))

    def _adopt(self, tab):
        tab.page.on("dialog", self._answer_browser)
        self._tabs.append(tab)

    def _answer_browser(self, question):
        """A reload or a link leads back to the site, and may go ahead. Back might not."""
        with suppress(Error):  # The tab may have been closed since.
            if self._means_to_load:
                question.accept()
            else:
                question.dismiss()

    def _close_strays(self):
        """A tab may wander off the site, so long as another stays to hold the seat."""
        strays = [tab for tab in self._tabs if tab.page.url.endswith(("about:blank", "/healthz"))]
        assert strays != self._tabs, "the last tab has left the site unasked"
        for tab in strays:
            self._tabs.remove(tab)
            tab.page.close()

    # History

    def _back(self):
        times = self._chance.choice([1, 1, 2, 3])
        self.steps.append(f"press Back {times} time(s)")
        for _ in range(times):
            self._travel(self.tab.back)

    def _forward(self):
        self.steps.append("press Forward")
        self._travel(self.tab.forward)

    def _travel(self, go):
        with suppress(Error):  # The document may go while it is being asked.
            go()
        self.tab.page.wait_for_timeout(150)  # As fast as a thumb presses again.

    def _reload(self):
        self.steps.append("reload")
        self._load(self.tab.page.reload)

    # Links

    def _paste_link(self):
        kind, link = self._chance.choice(list(self._links.items()))
        self.steps.append(f"paste the link: {kind}")
        with suppress(Error):
            self.tab.page.evaluate("(hash) => { location.hash = hash }", link.partition("#")[2])

    def _follow_link(self):
        kind, link = self._chance.choice(list(self._links.items()))
        self.steps.append(f"follow the link, which loads the page anew: {kind}")
        site, _, fragment = link.partition("#")
        self._load(lambda: self.tab.page.goto(f"{site}?step={len(self.steps)}#{fragment}"))

    def _load(self, load):
        self._means_to_load = True
        load()
        self._means_to_load = False

    # Taps

    def _open_something(self):
        name = self._chance.choice(["Help", "City Park", "Leave", "Resign"])
        self._tap(self.tab.page.locator(".bar, .board"), name, unless=self.tab.dialog)

    def _think_better_of_it(self):
        self._tap(self.tab.page.locator(".bar"), "Leave", unless=self.tab.dialog)
        self._tap(self.tab.dialog, self._chance.choice(["Cancel", "Close"]))

    def _tap(self, within, name, unless=None):
        """The second of two taps lands on whatever the first has put under the finger."""
        twice = self._chance.random() < 0.4
        step = f"{'double-tap' if twice else 'tap'} {name}"
        button = within.get_by_role("button", name=name).first
        with suppress(Error):  # The page may change under the finger.
            if unless and unless.is_visible():
                step = f"press Escape, and {step}"
                self.tab.page.keyboard.press("Escape")
            if button.is_visible():
                button.click(click_count=2 if twice else 1, timeout=TAP_WITHIN_MS)
                self.steps.append(step)
                return
        self.steps.append(f"{step} (out of reach)")

    # Tabs

    def _open_tab(self):
        kind, link = self._chance.choice(list(self._links.items()))
        if len(self._tabs) < TABS_MAX:
            self.steps.append(f"open a new tab: {kind}")
            self._adopt(self.tab.another())
            self.tab.page.goto(link)

    def _glance_in_a_tab(self):
        self._open_tab()
        self.tab.page.wait_for_timeout(self._chance.choice(PAUSES_MS))
        self._close_tab("front")

    def _close_tab(self, which=None):
        which = which or self._chance.choice(["front", "hindmost"])
        if len(self._tabs) > 1:
            self.steps.append(f"close the {which} tab")
            self._tabs.pop(-1 if which == "front" else 0).page.close()
            self.tab.page.bring_to_front()

    def _switch_tab(self):
        self.steps.append("bring the hindmost tab to the front")
        self._tabs.append(self._tabs.pop(0))
        self.tab.page.bring_to_front()
        self._tap(self.tab.page, "Play here", unless=self.tab.dialog)

    # The network

    def _go_offline(self):
        self.steps.append("go offline")
        self._line.cut()
        self._do_one_of({self._back: 1, self._forward: 1, self._paste_link: 1, self._open_something: 1})
        self.steps.append("come back online")
        self._line.mend()
        self._close_strays()
        for tab in self._tabs:
            if not tab.page.locator("body[data-screen]").count():
                self.steps.append("reload a page that did not load")
                self._load(tab.page.reload)
