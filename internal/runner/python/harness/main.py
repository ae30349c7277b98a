"""Starts a warm interpreter for one skill. The only argument is its settings, as JSON."""

import json
import os
import sys

sys.path.append(os.path.dirname(__file__))


def main() -> None:
    from skillyard_harness.fence import Fence, Namespaces
    from skillyard_harness.server import Server
    from skillyard_harness.skill import Skill

    settings = json.loads(sys.argv[1])
    server = Server(settings["single_use"])
    if settings["network"]:
        from skillyard_harness import network

        network.hand_over(server.control, **settings["network"])
    fence = Namespaces(settings["scratch_bytes"]) if settings["namespaces"] else Fence()
    server.serve(Skill(**settings["skill"]), fence)  # The skill comes last: it puts the bundle on sys.path.


if __name__ == "__main__":
    main()
