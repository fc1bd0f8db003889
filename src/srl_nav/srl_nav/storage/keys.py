"""SROS 2 keystores for a robot and its workstation. Each holds the root enclave, which every process uses."""

import os
import tempfile
from datetime import datetime
from pathlib import Path
from typing import Any

from srl_nav.storage.atomic import write_atomically

# A Pi has no real-time clock, so the keys hold whatever it takes the date to be.
_FROM, _UNTIL = datetime(1960, 1, 1), datetime(2100, 1, 1)
_EVERY_DOMAIN = "<domains><id_range><min>0</min><max>232</max></id_range></domains>"
_GOVERNANCE = f"""<?xml version="1.0" encoding="UTF-8"?>
<dds><domain_access_rules><domain_rule>
  {_EVERY_DOMAIN}
  <allow_unauthenticated_participants>false</allow_unauthenticated_participants>
  <enable_join_access_control>true</enable_join_access_control>
  <discovery_protection_kind>ENCRYPT</discovery_protection_kind>
  <liveliness_protection_kind>ENCRYPT</liveliness_protection_kind>
  <rtps_protection_kind>SIGN</rtps_protection_kind>
  <topic_access_rules><topic_rule>
    <topic_expression>*</topic_expression>
    <enable_discovery_protection>true</enable_discovery_protection>
    <enable_liveliness_protection>true</enable_liveliness_protection>
    <enable_read_access_control>true</enable_read_access_control>
    <enable_write_access_control>true</enable_write_access_control>
    <metadata_protection_kind>ENCRYPT</metadata_protection_kind>
    <data_protection_kind>NONE</data_protection_kind>
  </topic_rule></topic_access_rules>
</domain_rule></domain_access_rules></dds>
"""  # an encrypted submessage includes its data, so the Pi need not encrypt a camera frame twice
_PERMISSIONS = f"""<?xml version="1.0" encoding="UTF-8"?>
<dds><permissions><grant name="srl_nav">
  <subject_name>CN={{name}}</subject_name>
  <validity><not_before>{_FROM.isoformat()}</not_before><not_after>{_UNTIL.isoformat()}</not_after></validity>
  <allow_rule>
    {_EVERY_DOMAIN}
    <publish><topics><topic>*</topic></topics></publish>
    <subscribe><topics><topic>*</topic></topics></subscribe>
  </allow_rule>
  <default>DENY</default>
</grant></permissions></dds>
"""


def ros_home() -> Path:
    return Path(os.environ.get("ROS_HOME") or Path.home() / ".ros").absolute()


def keystore() -> Path:
    """This machine's. tools/activate.bash looks in the same place."""
    return ros_home() / "srl_nav_keys"


def make_keystores(folders: dict[str, Path]) -> None:
    """A new folder for each named machine. The authority's own key is dropped, so nobody can add a third."""
    from cryptography.hazmat.primitives.asymmetric import ec  # the robot only reads keys
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

    signer = ec.generate_private_key(ec.SECP256R1())
    authority = _certificate("srl_nav", signer, signer)
    for name, folder in folders.items():
        key = ec.generate_private_key(ec.SECP256R1())
        files = {
            "identity_ca.cert.pem": authority.public_bytes(Encoding.PEM),
            "permissions_ca.cert.pem": authority.public_bytes(Encoding.PEM),
            "cert.pem": _certificate(name, key, signer).public_bytes(Encoding.PEM),
            "key.pem": key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()),
            "governance.p7s": _signed(_GOVERNANCE, authority, signer),
            "permissions.p7s": _signed(_PERMISSIONS.format(name=name), authority, signer),
        }
        draft = Path(tempfile.mkdtemp(dir=folder.parent, prefix="."))  # only its owner can enter it
        (draft / "enclaves").mkdir(0o700)
        for file, content in files.items():
            write_atomically(draft / "enclaves" / file, content)
        (draft / "enclaves" / "key.pem").chmod(0o600)
        draft.rename(folder)


def _certificate(name: str, key: Any, signer: Any) -> Any:
    from cryptography import x509
    from cryptography.hazmat.primitives.hashes import SHA256

    issuer, subject = (x509.Name.from_rfc4514_string(f"CN={each}") for each in ("srl_nav", name))
    builder = x509.CertificateBuilder(
        issuer, subject, key.public_key(), x509.random_serial_number(), _FROM, _UNTIL
    )
    return builder.add_extension(x509.BasicConstraints(key is signer, None), critical=True).sign(
        signer, SHA256()
    )


def _signed(text: str, authority: Any, signer: Any) -> bytes:
    from cryptography.hazmat.primitives.hashes import SHA256
    from cryptography.hazmat.primitives.serialization import Encoding, pkcs7

    builder = pkcs7.PKCS7SignatureBuilder().set_data(text.encode()).add_signer(authority, signer, SHA256())
    return builder.sign(Encoding.SMIME, [pkcs7.PKCS7Options.Text, pkcs7.PKCS7Options.DetachedSignature])
