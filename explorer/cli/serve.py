import ipaddress
import socket
import sys
from argparse import Namespace
from contextlib import suppress

import ifaddr
import segno
from streamlit.web import cli as streamlit

from explorer.checkpoints import hub
from explorer.errors import Problem
from explorer.files.paths import APP
from explorer.ui.server import server_for

LOOPBACK, EVERYWHERE = "127.0.0.1", "0.0.0.0"


def main(arguments: Namespace) -> None:
    host, port = EVERYWHERE if arguments.share else LOOPBACK, arguments.port
    _check_port(host, port)
    room = [f"http://{address}:{port}" for address in room_addresses()] if arguments.share else []
    script_arguments = (
        *(f"--model={model}" for model in arguments.model),
        *(f"--address={url}" for url in room[:1]),
    )
    _open_listed_models(script_arguments, len(set(arguments.model)))

    print(f"Transformer Explorer: http://localhost:{port}")
    for url in room:
        print(f"For the room: {url}")
    if room:
        segno.make(room[0]).terminal(compact=True)
    elif arguments.share:
        print("This computer is on no network, so the room cannot reach it yet.", file=sys.stderr)
    sys.stdout.flush()
    # Streamlit's own welcome would look up this computer's address on the internet.
    options = [
        f"--server.address={host}",
        f"--server.port={port}",
        "--browser.serverAddress=localhost",
        "--logger.hideWelcomeMessage=true",
    ]
    streamlit.main(["run", str(APP), *options, "--", *script_arguments])


def room_addresses() -> list[str]:
    """This computer's IPv4 addresses, those usual on a school network first."""
    found = [
        ipaddress.IPv4Address(ip.ip) for adapter in ifaddr.get_adapters() for ip in adapter.ips if ip.is_IPv4
    ]
    usable = [str(address) for address in found if not (address.is_loopback or address.is_link_local)]
    return sorted(
        usable, key=lambda address: (not address.startswith("192.168."), not address.startswith("10."))
    )


def _check_port(host: str, port: int) -> None:
    with suppress(OSError, OverflowError), socket.create_server((host, port)):
        if port:
            return
    raise Problem("bad_port", port=port)


def _open_listed_models(script_arguments: tuple[str, ...], count: int) -> None:
    """A mistake shows now, in the terminal, rather than in front of the class."""
    for entry in list(server_for(script_arguments).shelf.entries.values())[:count]:
        try:
            if entry.open() is None:
                hub.download_in_terminal(entry.name)
                entry.open()
        except Problem as problem:
            if problem.key not in ("no_network", "interrupted"):
                raise
            print(problem, file=sys.stderr)
