"""Parameters that only the ROS graph reads."""

from srl_nav.yaml_file import Section


class GraphParams(Section):
    """The ROS graph."""
