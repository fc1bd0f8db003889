"""Who can reach a launch's processes. Each function gives the variables to set for all of them."""

import os
from collections.abc import Mapping
from pathlib import Path

from srl_nav.errors import InputError
from srl_nav.storage.keys import keystore
from srl_nav_nodes.bringup.launching import is_true

# It announces itself on loopback alone, and ignores other machines. With ROS_LOCALHOST_ONLY, or a list of
# allowed interfaces, Humble's Fast DDS would hide the graph from the user's other terminals too.
_HERE = "<locator><udpv4><address>127.0.0.1</address></udpv4></locator>"
_LOOPBACK = f"""<?xml version="1.0" encoding="UTF-8"?>
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors><transport_descriptor>
    <transport_id>udp</transport_id>
    <type>UDPv4</type>
    <receiveBufferSize>4194304</receiveBufferSize>
    <maxInitialPeersRange>40</maxInitialPeersRange>
  </transport_descriptor></transport_descriptors>
  <participant profile_name="srl_nav" is_default_profile="true"><rtps>
    <userTransports><transport_id>udp</transport_id></userTransports>
    <useBuiltinTransports>false</useBuiltinTransports>
    <defaultUnicastLocatorList>{_HERE}</defaultUnicastLocatorList>
    <builtin>
      <discovery_config>
        <ignoreParticipantFlags>FILTER_DIFFERENT_HOST</ignoreParticipantFlags>
      </discovery_config>
      <metatrafficUnicastLocatorList>{_HERE}</metatrafficUnicastLocatorList>
      <initialPeersList>{_HERE}</initialPeersList>
    </builtin>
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
