"""Who can reach a launch's processes. Each function gives the variables to set for all of them."""

import os
from collections.abc import Mapping
from pathlib import Path

from srl_nav.errors import InputError
from srl_nav.storage.keys import keystore
from srl_nav_nodes.bringup.launching import is_true

# ROS_LOCALHOST_ONLY would also hide the graph from the user's other terminals, and force shared memory.
_LOOPBACK = """<?xml version="1.0" encoding="UTF-8"?>
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors><transport_descriptor>
    <transport_id>loopback</transport_id>
    <type>UDPv4</type>
    <receiveBufferSize>4194304</receiveBufferSize>
    <maxInitialPeersRange>40</maxInitialPeersRange>
    <interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>
  </transport_descriptor></transport_descriptors>
  <participant profile_name="srl_nav" is_default_profile="true"><rtps>
    <userTransports><transport_id>loopback</transport_id></userTransports>
    <useBuiltinTransports>false</useBuiltinTransports>
    <builtin><initialPeersList>
      <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
    </initialPeersList></builtin>
  </rtps></participant>
</profiles>
"""


def confined(folder: Path) -> dict[str, str]:
    """To this machine. `folder` must outlast the processes."""
    if "fastrtps" not in os.environ.get("RMW_IMPLEMENTATION", "fastrtps"):
        return {"ROS_LOCALHOST_ONLY": "1"}
    profile = folder / "loopback.xml"
    profile.write_text(_LOOPBACK)
    names = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
    return dict.fromkeys(names, str(profile)) | {"ROS_DISCOVERY_SERVER": ""}


def secured(arguments: Mapping[str, str]) -> dict[str, str]:
    """To those who hold the keys of `srl-nav pair`, or of the user's own keystore."""
    if arguments.get("secure") and not is_true(arguments, "secure"):
        return {"ROS_SECURITY_ENABLE": "false"}
    keys = Path(os.environ.get("ROS_SECURITY_KEYSTORE") or keystore())
    if not (keys / "enclaves").is_dir():
        raise InputError(
            f"no keys in {keys}: run `srl-nav pair` on the workstation, and copy the robot's as it says. "
            "With secure:=false instead, anyone on the network can drive the robot"
        )
    return {
        "ROS_SECURITY_ENABLE": "true",
        "ROS_SECURITY_STRATEGY": "Enforce",
        "ROS_SECURITY_KEYSTORE": str(keys),
    }
