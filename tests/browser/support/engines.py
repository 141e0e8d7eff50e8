"""Starting each browser engine under Selenium. None of them is a phone, and none leaves this computer."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from selenium import webdriver

from tests import servers
from tests.conftest import unavailable

NO_NAMES = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
QUIET_FIREFOX = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,  # nor over HTTPS
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.update.disabledForTesting": True,
    "app.normandy.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "dom.push.connection.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "toolkit.telemetry.unified": False,
}


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or unavailable(f"needs {names[0]} on the PATH")


@contextmanager
def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = servers.chromium_path() or program("chromium")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    for argument in ["--headless", "--disable-sync", NO_NAMES, *servers.QUIET, *as_root]:
        options.add_argument(argument)
    with webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver"))) as driver:
        yield driver


@contextmanager
def chromium_as_ios_17():
    source = Path(__file__).with_name("ios-17.js").read_text(encoding="utf-8")
    with chromium() as driver:
        driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": source})
        yield driver
        assert driver.execute_script("return [].keys().map") is None


@contextmanager
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("-headless")
    for name, value in QUIET_FIREFOX.items():
        options.set_preference(name, value)
    with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"))) as driver:
        yield driver


@contextmanager
def webkit():
    """WebKitGTK's own small browser has no updates and no telemetry."""
    path, options = program("WebKitWebDriver"), webdriver.WebKitGTKOptions()
    with virtual_screen() as display:
        environment = os.environ | {"DISPLAY": display, "GDK_BACKEND": "x11"}
        with webdriver.WebKitGTK(options, webdriver.WebKitGTKService(path, env=environment)) as driver:
            yield driver


@contextmanager
def virtual_screen():
    line = [program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1400x1000x24"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


ENGINES = [chromium, chromium_as_ios_17, firefox, webkit]
