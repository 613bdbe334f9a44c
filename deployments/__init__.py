"""Work pools, deployments, the schedule and the automation, and the local stack that runs them."""
