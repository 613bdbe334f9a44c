# Add this file to compose.yaml to give the gpu worker a real GPU.
services:
  gpu-worker:
    build:
      args: {EXTRAS: gpu}
    environment:
      SENTCAST_REQUIRE_GPU: "true"
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}
