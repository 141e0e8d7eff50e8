"""The addresses at which the room can reach this computer. Finding them sends nothing."""

import re
from ipaddress import IPv4Address, IPv4Network, ip_address

import ifaddr

# Adapters for virtual machines, containers or a VPN: by name on Linux and macOS, by maker on Windows.
VIRTUAL_NAME = re.compile(
    r"vbox|vmnet|vmenet|vnic|virbr|docker|br-[0-9a-f]{12}|bridge\d{3}|veth|lx[cd]br|incusbr|mpqemubr|podman"
    r"|cni|flannel|waydroid|u?tun|tap|ppp|ipsec|wg|zt|feth|ham\d|gpd|cscotun|nordlynx|proton|lo\d*(:|$)"
)
VIRTUAL_MAKER = re.compile(
    "virtual|vmware|hyper-v|vethernet|wsl|docker|parallels|loopback|bluetooth|vpn|tunnel|tap-|wintun|wireguard"
    "|tailscale|zerotier|hamachi|anyconnect|pangp|globalprotect|fortinet|juniper|warp|zscaler|仮想",
    re.IGNORECASE,
)
WIRELESS = re.compile(r"^wl|wi-?fi|wireless", re.IGNORECASE)
# The defaults of VirtualBox, libvirt, Docker, Parallels and Tailscale. A school may use these too.
USUALLY_VIRTUAL = [
    IPv4Network(network)
    for network in (
        "192.168.56.0/24",
        "192.168.122.0/24",
        "172.17.0.1/32",
        "10.211.55.0/24",
        "10.37.129.0/24",
        "100.64.0.0/10",
    )
]


def room_addresses() -> list[str]:
    """This computer's IPv4 addresses, the likeliest first. None is certain, so all are kept."""
    found = [
        (_doubts(adapter.nice_name, address, ip.network_prefix), str(address))
        for adapter in ifaddr.get_adapters()
        for ip in adapter.ips
        if ip.is_IPv4
        for address in [IPv4Address(ip.ip)]
        if not (address.is_loopback or address.is_link_local or address.is_unspecified)
    ]
    return list(dict.fromkeys(address for _, address in sorted(found, key=lambda pair: pair[0])))


def is_loopback(host: str) -> bool:
    """Whether this name or address leads only to the computer that uses it."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _doubts(adapter: str, address: IPv4Address, prefix: int) -> tuple[bool, ...]:
    """Reasons to think that the room is not on this address, the weightiest first."""
    return (
        bool(VIRTUAL_NAME.match(adapter) or VIRTUAL_MAKER.search(adapter)),
        prefix >= 31,  # a tunnel, with no room for neighbours
        any(address in network for network in USUALLY_VIRTUAL),
        address.packed[-1] == 1,  # a network that this computer made itself; on a real one, 1 is the router
        not WIRELESS.search(adapter),  # Windows also lists the last address of an unplugged cable
    )
