import socket

import ifaddr
import pytest

from explorer.hosts.server.addresses import room_addresses


def adapter(name, address, prefix=24):
    return ifaddr.Adapter(
        name, name, [ifaddr.IP(address, prefix, name), ifaddr.IP(("fe80::1", 0, 1), 64, name)]
    )


@pytest.fixture
def addresses_with(monkeypatch):
    def find(*adapters):
        with monkeypatch.context() as patch:
            patch.setattr(ifaddr, "get_adapters", lambda: adapters)
            patch.delattr(socket, "socket")  # nothing may be sent
            return room_addresses()

    return find


VIRTUAL = [
    ("vboxnet0", "192.168.56.1"),
    ("VirtualBox Host-Only Ethernet Adapter", "192.168.99.1"),
    ("Ethernet 2", "192.168.56.1"),
    ("eth1", "192.168.33.1"),
    ("docker0", "172.17.0.1", 16),
    ("br-3fa9c0d1e2b4", "192.168.16.1", 20),
    ("virbr0", "192.168.122.1"),
    ("bridge100", "192.168.64.1"),
    ("Hyper-V Virtual Ethernet Adapter", "172.24.80.1", 20),
    ("VMware Virtual Ethernet Adapter for VMnet8", "192.168.134.1"),
    ("Microsoft Wi-Fi Direct Virtual Adapter #2", "192.168.137.1"),
    ("utun4", "10.8.0.6"),
    ("tun0", "192.168.200.14"),
    ("wg0", "10.0.0.2"),
    ("office", "10.9.0.2", 32),
    ("tailscale0", "100.101.5.9", 32),
    ("TAP-Windows Adapter V9", "10.8.0.6"),
    ("Cisco AnyConnect Virtual Miniport Adapter for Windows x64", "10.20.30.40"),
]
REAL = [
    ("wlp3s0", "10.12.4.77", 16),
    ("en0", "172.20.10.3", 28),
    ("br0", "192.168.1.20"),
    ("Intel(R) Wi-Fi 6 AX201 160MHz", "10.0.3.1", 16),
    ("Realtek PCIe GbE Family Controller", "198.51.100.20"),
]


@pytest.mark.parametrize("real", REAL)
def test_the_real_network_comes_before_every_virtual_one(addresses_with, real):
    for virtual in VIRTUAL:
        pair = [adapter(*virtual), adapter(*real)]
        assert addresses_with(*pair) == addresses_with(*reversed(pair)) == [real[1], virtual[1]]


def test_a_school_may_use_the_numbers_that_virtual_networks_favour(addresses_with):
    assert addresses_with(adapter("tun0", "10.8.0.6"), adapter("eth0", "192.168.56.31"))[0] == "192.168.56.31"


def test_addresses_that_no_one_else_can_reach_are_left_out(addresses_with):
    alone = [adapter("lo", "127.0.0.1", 8), adapter("eth0", "169.254.3.4", 16), adapter("eth1", "0.0.0.0")]
    assert addresses_with(*alone) == []
