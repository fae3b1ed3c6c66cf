"""What scripts/gpu-check bundles, and runs on a machine with a GPU."""
