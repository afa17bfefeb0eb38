# Choose the source in container.toml, then: docker compose -f deploy/compose.yaml up --build --detach
name: gestured

services:
  gestured:
    build: ..
    image: gestured
    restart: unless-stopped
    init: true
    ports:
      - "127.0.0.1:5570:5570"
    read_only: true
    tmpfs:
      - /tmp
      - /dev/shm # hides the host's
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    volumes:
      - ./container.toml:/etc/gestured/gestured.toml:ro
      - cache:/var/cache/gestured
      - state:/var/lib/gestured
      # Not `devices:`, which fails if a device is absent at boot and loses one that is replugged.
      # The rules below say which kinds of device may be opened.
      - /dev:/dev
    device_cgroup_rules:
      - "c 81:* rw"  # cameras
      - "c 188:* rw" # USB serial adapters
      - "c 166:* rw" # USB modem-class adapters
      - "c 4:64 rw"  # the first built-in serial port
    group_add:
      # The host's numbers, which these are on Debian and Ubuntu. See `getent group video dialout`.
      - "${VIDEO_GID:-44}"
      - "${DIALOUT_GID:-20}"
    logging:
      driver: local

volumes:
  cache:
  state:
