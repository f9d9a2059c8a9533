"""The main flow in a stock Firefox, which Playwright cannot drive."""

import shutil

import pytest

webdriver = pytest.importorskip("selenium.webdriver")
WATCH = """window.problems = [];
for (const kind of ["error", "unhandledrejection", "securitypolicyviolation"]) {
    addEventListener(kind, (event) => problems.push(`${kind}: ${event.message ?? event.reason ?? event.blockedURI}`));
}"""
TEXTS = "return [...document.querySelectorAll(arguments[0])].map((element) => element.textContent)"
CHARTED = "return Chart.getChart(document.querySelector('.chart canvas')).data.datasets[0].data"


@pytest.fixture
def firefox(tmp_path):
    program, driver = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    if not (program and driver):
        pytest.skip("firefox and geckodriver are not both on PATH")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("--headless")
    options.set_preference("ui.prefersReducedMotion", 1)
    options.set_preference("browser.download.folderList", 2)  # the folder that follows
    options.set_preference("browser.download.dir", str(tmp_path))
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as running:
        running.implicitly_wait(60)
        running.set_window_size(1280, 900)
        yield running


def test_exploring_with_no_docs(firefox, office, until, tmp_path):
    def click(selector, text):
        at = until(lambda: [at for at, own in enumerate(firefox.execute_script(TEXTS, selector)) if text in own])[0]
        firefox.find_elements("css selector", selector)[at].click()

    def shows(selector, *texts):
        until(lambda: firefox.execute_script(TEXTS, selector) == list(texts))

    departments = '.tabulator-cell[tabulator-field="column 0"]'
    firefox.get(office)
    firefox.execute_script(WATCH)
    click(".properties button", "department")
    shows(departments, "Records", "Sales", "Engineering")
    click(".tabulator-header button", "department")
    shows(departments, "Engineering", "Records", "Sales")
    assert firefox.execute_script(CHARTED) == [3, 101, 4]
    click(".rows button", "Download CSV")
    until(lambda: (file := tmp_path / "answer.csv").exists() and '"Engineering",3' in file.read_text("utf-8"))

    click(".rows .entity", "Engineering")
    click(".about .entity", "Zoe Muller")
    shows(".about h2", "Zoe Muller")
    firefox.find_element("id", "message").send_keys("What is her salary?", webdriver.Keys.ENTER)
    shows(".figures div:last-child dd", "$90,000")
    firefox.find_element("id", "search").send_keys("John Smith")
    click("#found li", "QA Engineer")
    shows(".about h2", "John Smith")
    assert firefox.execute_script("return problems") == []

    firefox.back()
    firefox.refresh()
    shows(".figures div:last-child dd", "$90,000")
    assert len(firefox.execute_script(TEXTS, ".bubble.bot")) == 5
