"""Make our own images now, so that the first submission does not wait for them."""

import sys
from contextlib import closing

from worldboard.errors import WorldboardError
from worldboard.sandboxes._choice import open_image_backend


def main() -> None:
    try:
        with closing(open_image_backend("setup")) as backend:
            backend.runtime_image()
            backend.unpacker_image()
            backend.judge_image()
    except WorldboardError as error:
        sys.exit(str(error))
    print(f"The sandbox images are ready on {backend.name}.", file=sys.stderr)


if __name__ == "__main__":
    main()
