# Beside compose.yaml: a blob store small enough to fill, and a container that fills it.
# That one also keeps the memory file system mounted while the store is down.

services:
  ballast:
    image: ${IMAGE}
    init: true
    user: "0"
    network_mode: none
    entrypoint: [sleep, infinity]
    volumes: ["blobs:/data"]

volumes:
  blobs:
    driver_opts: {type: tmpfs, device: tmpfs, o: size=1g}
